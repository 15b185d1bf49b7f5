import type { ReactNode } from 'react';
import type { Schemas } from '../../api/client';
import { explainWarning } from '../../api/explain';
import { t } from '../../language';
import { Notice } from '../../parts/tone';

/** What a config holds that is not carried over. */
export const ConfigWarnings = ({ warnings = [] }: { warnings?: Schemas['Warnings'] }): ReactNode =>
  warnings.length > 0 && (
    <Notice tone="warn">
      <div
        role="group"
        aria-label={t('Not carried over')}
        tabIndex={0}
        style={{ maxHeight: '10rem', overflowY: 'auto' }}
      >
        {warnings.map((warning, index) => (
          <div key={index}>
            <b>{warning.field}</b>: {explainWarning(warning)}
          </div>
        ))}
      </div>
    </Notice>
  );
