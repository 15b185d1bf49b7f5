import { Select, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, type Schemas, useQuery } from '../../api/client';
import { report } from '../../api/explain';
import { t } from '../../language';
import { ActionSwitch } from '../../parts/actions';
import { Loaded } from '../../parts/loaded';
import { Section } from '../../parts/page';
import { saySaved } from './general-section';

type Mirror = NonNullable<Schemas['Settings']['packageMirror']>;

const save = (body: Partial<Schemas['Settings']>): Promise<unknown> => api.PATCH('/api/settings', { body });

export function ComputerSection(): ReactNode {
  const isOnWindows = useQuery('get', '/api/auth').data?.package === 'windows';
  const settings = useQuery('get', '/api/settings');
  const sources: Record<Mirror | 'none', string> = {
    none: t('The usual sources'),
    alibaba: t('The mirror of Alibaba Cloud, in China'),
    tencent: t('The mirror of Tencent Cloud, in China'),
    huawei: t('The mirror of Huawei Cloud, in China'),
  };
  return (
    <Section title={t('This computer')} manual="deployment.md#mirrors-in-china">
      <Loaded query={settings}>
        {({ startsWithWindows, packageMirror }) => (
          <Stack>
            {isOnWindows && (
              <ActionSwitch
                label={t('Start with Windows')}
                description={t('Switchboard then starts in a minimised window when you log in.')}
                checked={startsWithWindows}
                action={(isOn) => save({ startsWithWindows: isOn })}
              />
            )}
            <Select
              label={t('Download packages from')}
              description={t(
                'For services that run by npx or uvx, from their next start. A variable that names a source wins over this.',
              )}
              data={Object.entries(sources).map(([value, label]) => ({ value, label }))}
              value={packageMirror ?? 'none'}
              allowDeselect={false}
              onChange={(value) =>
                report(save({ packageMirror: value === 'none' ? null : (value as Mirror) }).then(saySaved))
              }
            />
          </Stack>
        )}
      </Loaded>
    </Section>
  );
}
