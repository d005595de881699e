/** Offers the patterns of dsh-recall-plugin on every view, until they are taken or declined. */

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { Banner, call, refetch, toastError, useQuery } from '../frame'
import { justExcluded } from './Held'
import { t } from './strings'
import type { Importable } from './wire'

async function answer(accept: boolean) {
  try {
    await call('import/excludes', { accept })
    if (accept) justExcluded.set(true)
  } catch (failure) {
    toastError(failure)
  }
  refetch()
}

export function ForeignExcludes() {
  const patterns = useQuery<Importable>('import/scan').data?.excludes
  if (!patterns) return null
  const actions = (
    <>
      <Button variant="outline" size="sm" onClick={() => answer(false)}>
        {t('decline')}
      </Button>
      <Button variant="primary" size="sm" onClick={() => answer(true)}>
        {t('excludeThem')}
      </Button>
    </>
  )
  return (
    <Banner tone="warning" action={actions}>
      {t('foreignExcludes')}
      <div className="tb-settings-skipped">
        {patterns.map(pattern => (
          <code key={pattern}>{pattern}</code>
        ))}
      </div>
    </Banner>
  )
}
