import { useState } from 'react'
import { Segmented } from '../frame'
import { Doctor } from './Doctor'
import { Excludes } from './Excludes'
import { Import } from './Import'
import { Settings } from './Settings'
import { Storage } from './Storage'
import { t } from './strings'

const VIEWS = { settingsView: Settings, excludesView: Excludes, storageView: Storage, doctorView: Doctor }
type View = keyof typeof VIEWS

export function Page() {
  const [view, setView] = useState<View>('settingsView')
  const options = (Object.keys(VIEWS) as View[]).map(value => ({ value, label: t(value) }))
  const Shown = VIEWS[view]
  return (
    <section className="tb-settings" aria-label={t('title')}>
      <h2>{t('title')}</h2>
      <div className="tb-settings-line">
        <Segmented<View> label={t('view')} value={view} options={options} onChange={setView} />
      </div>
      <Import always={view === 'storageView'} />
      <Shown />
    </section>
  )
}
