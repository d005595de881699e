/** The Checkpoints page in Settings: the settings, the storage manager, the doctor, and the offer to import. */

import { addStyles, slot } from '../frame'
import { Page } from './Page'
import css from './settings.css'
import { t } from './strings'

export function register(): void {
  addStyles(css)
  slot('settings.section', { id: 'takeback-settings', order: 89, label: () => t('title') }, Page)
}
