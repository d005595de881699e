declare module '*.css' {
  const text: string
  export default text
}

/** What every supported DSH has. `host/versions.tsx` looks the rest up by name. */
declare module '@deepseek-ai/dsh-client-ui-primitives' {
  import type { ButtonHTMLAttributes, FC, InputHTMLAttributes, ReactElement, ReactNode } from 'react'

  export const Button: FC<
    ButtonHTMLAttributes<HTMLButtonElement> & {
      variant?: 'primary' | 'outline' | 'ghost'
      size?: 'md' | 'sm'
      icon?: ReactNode
    }
  >
  export const Input: FC<InputHTMLAttributes<HTMLInputElement> & { icon?: ReactNode }>
  export const Modal: FC<{
    open: boolean
    headless: true
    title: string
    className: string
    onClose(): void
    children: ReactNode
  }>
  export const Tooltip: FC<{ label: string; side?: 'top' | 'bottom' | 'right'; children: ReactElement }>
  export function writeClipboard(text: string): Promise<boolean>
}
