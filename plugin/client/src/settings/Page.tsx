import { useEffect, useState } from 'react'
import { Segmented, useStore } from '../frame'
import { Coverage } from './Coverage'
import { Doctor } from './Doctor'
import { Excludes } from './Excludes'
import { ForeignExcludes } from './ForeignExcludes'
import { Held, justExcluded } from './Held'
import { Import } from './Import'
import { Settings } from './Settings'
import { Storage } from './Storage'
import { t } from './strings'

const VIEWS = { settingsView: Settings, coverageView: Coverage, excludesView: Excludes, storageView: Storage, doctorView: Doctor }
type View = keyof typeof VIEWS

export function Page() {
  const [view, setView] = useState<View>('settingsView')
  const options = (Object.keys(VIEWS) as View[]).map(value => ({ value, label: t(value) }))
  const excluded = useStore(justExcluded)
  useEffect(() => () => justExcluded.set(false), [])
  const Shown = VIEWS[view]
  return (
    <section className="tb-settings" aria-label={t('title')}>
      <h2>{t('title')}</h2>
      <div className="tb-settings-line">
        <Segmented<View> label={t('view')} value={view} options={options} onChange={setView} />
      </div>
      <ForeignExcludes />
      <Import always={view === 'storageView'} />
      {(excluded || view === 'excludesView') && <Held />}
      <Shown />
    </section>
  )
}
