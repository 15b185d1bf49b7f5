import { Button, Group } from '@mantine/core';
import { Download, History } from 'lucide-react';
import type { ReactNode } from 'react';
import { useQuery } from '../../api/client';
import { t } from '../../language';
import { openDialog } from '../../parts/dialogs';
import { Section } from '../../parts/page';
import { Hint } from '../../parts/text';
import { fullTime } from '../../parts/time';
import { Notice } from '../../parts/tone';
import { DownloadForm } from './download-form';
import { RestoreForm } from './restore-form';

export function BackupSection(): ReactNode {
  const automatic = useQuery('get', '/api/backup').data?.automatic;
  return (
    <Section
      title={t('Backup')}
      manual="backup.md#backup-and-restore"
      hint={t('One file holds all that is set up here, with its secrets. Keep it on another device.')}
    >
      <Group gap="sm">
        <Button
          variant="default"
          leftSection={<Download size={16} />}
          onClick={() => openDialog(t('Download a backup'), (close) => <DownloadForm onDone={close} />, 'md')}
        >
          {t('Download a backup')}
        </Button>
        <Button
          variant="default"
          leftSection={<History size={16} />}
          onClick={() => openDialog(t('Restore a backup'), () => <RestoreForm />, 'md')}
        >
          {t('Restore a backup')}
        </Button>
      </Group>
      {automatic?.isFailing && (
        <Notice tone="bad">
          {t(
            'The automatic backup cannot be written. Check that the home folder has room and can be written.',
          )}
        </Notice>
      )}
      {automatic?.writtenAt && (
        <Hint>
          {t('The last automatic backup is from {time}. It is on the same disk as the database.', {
            time: fullTime(automatic.writtenAt),
          })}
        </Hint>
      )}
    </Section>
  );
}
