import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import { Segmented, showDialog } from '../frame'
import { Deleted } from './Deleted'
import { Ghosts } from './Ghosts'
import { Picker } from './Picker'
import { t } from './strings'

export function Page() {
  const [view, setView] = useState<'trashView' | 'ghostView'>('trashView')
  const options = (['trashView', 'ghostView'] as const).map(value => ({ value, label: t(value) }))
  return (
    <section className="tb-trash" aria-label={t('title')}>
      <h2>{t('title')}</h2>
      <div className="tb-trash-line">
        <Segmented<typeof view> label={t('view')} value={view} options={options} onChange={setView} />
        <span className="tb-grow" />
        <Button variant="outline" size="sm" onClick={() => showDialog(close => <Picker close={close} />)}>
          {t('pick')}
        </Button>
      </div>
      {view === 'trashView' ? <Deleted /> : <Ghosts />}
    </section>
  )
}
