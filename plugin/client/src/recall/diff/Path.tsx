/** Control characters and those that turn text around would let one name pass for another. */
export const visible = (text: string) =>
  text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, hidden => `\\u${hidden.charCodeAt(0).toString(16).padStart(4, '0')}`)

/** When room is short the folders give way before the name does. */
export function Path({ path, folder }: { path: string; folder?: boolean }) {
  const shown = visible(path) + (folder && !path.endsWith('/') ? '/' : '')
  const cut = shown.lastIndexOf('/', shown.length - 2) + 1
  return (
    <span className="tb-path" title={shown} aria-label={shown}>
      <span>{shown.slice(0, cut)}</span>
      <span>{shown.slice(cut)}</span>
    </span>
  )
}
