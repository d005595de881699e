/** The warnings that still hold after a recall: what cannot come back, and the packages to install again. */

import { writeClipboard } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import { Banner, type Notice, noticeText, visible } from '../../frame'
import { t } from '../strings'

export const isLoss = ({ code }: Notice) => code === 'lost'
export const isAboutPackages = ({ code }: Notice) => code === 'dependencies'
export const isLasting = (warning: Notice) => isLoss(warning) || isAboutPackages(warning)

function Command({ command }: { command: string }) {
  const [label, setLabel] = useState<'copy' | 'copied' | 'notCopied'>('copy')
  const copy = async () => setLabel((await writeClipboard(command)) ? 'copied' : 'notCopied')
  return (
    <span className="tb-to-run">
      <code>{command}</code>
      <button type="button" className="tb-link" aria-label={t('copyOne', { command })} onClick={copy}>
        <span aria-live="polite">{t(label)}</span>
      </button>
    </span>
  )
}

function Sentence({ warning }: { warning: Notice }) {
  const text = visible(noticeText(warning))
  const command = warning.values?.command
  if (!command || !text.endsWith(command)) return <div>{text}</div>
  return (
    <div>
      {text.slice(0, -command.length)}
      <Command command={command} />
    </div>
  )
}

export function Sentences({ warnings }: { warnings: Notice[] }) {
  return warnings.map(warning => <Sentence key={warning.message} warning={warning} />)
}

export function Lasting({ losses, packages }: { losses: Notice[]; packages: Notice[] }) {
  return (
    <>
      {losses.length > 0 && (
        <Banner tone="error">
          <strong className="tb-losses">
            <Sentences warnings={losses} />
          </strong>
        </Banner>
      )}
      {packages.length > 0 && (
        <Banner tone="warning">
          <Sentences warnings={packages} />
        </Banner>
      )}
    </>
  )
}
