/** Above the composer, for as long as the files on disk are those of another version. */

import { useQuery } from '../frame'
import { ask } from './actions'
import { useOffered } from './offered'
import { t } from './strings'
import { MOVES } from './wire'

function Offer({ sessionId }: { sessionId: string }) {
  const checkpointId = useQuery<{ checkpointId: string | null }>('versions/files', { sessionId }, [...MOVES, 'checkpoint.ready']).data?.checkpointId
  if (!checkpointId) return null
  return (
    <div className="tb-other-files" role="note">
      <span>{t('otherFiles')}</span>
      <button type="button" className="tb-link" onClick={() => ask({ purpose: 'version', sessionId, target: { checkpointId } })}>
        {t('bringFiles')}
      </button>
    </div>
  )
}

export function OtherFiles({ sessionId }: { sessionId: string }) {
  return useOffered(sessionId) ? <Offer sessionId={sessionId} /> : null
}
