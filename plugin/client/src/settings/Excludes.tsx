import { Banner, call, noticeText } from '../frame'
import { useSettings, Waiting } from './parts'
import { ListSetting, Patterns } from './Patterns'
import { t } from './strings'

export function Excludes() {
  const { data, error } = useSettings()
  if (!data) return <Waiting error={error} />
  return (
    <>
      <small>{t('excludesIntro')}</small>
      {data.excludesBroken && <Banner tone="error">{noticeText(data.excludesBroken)}</Banner>}
      <Patterns
        name="excludes"
        rows={9}
        saved={data.excludes}
        disabled={data.excludesBroken !== null}
        save={(text, previous) => call('excludes/write', { text, previous })}
      />
      <ListSetting field="baseExcludes" rows={3} answer={data} />
    </>
  )
}
