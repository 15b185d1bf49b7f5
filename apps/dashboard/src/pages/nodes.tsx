import { Button } from '@mantine/core';
import { Speaker, Upload } from 'lucide-react';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { useUser } from '../api/user';
import { NodeForm } from '../features/nodes/node-form';
import { NodeImport } from '../features/nodes/node-import';
import { NodeSearch } from '../features/nodes/node-search';
import { t } from '../language';
import { AddButton } from '../parts/buttons';
import { openDialog } from '../parts/dialogs';
import { type MenuLink, Page } from '../parts/page';

export const useMenuLink = (): MenuLink => ({ icon: Speaker, label: t('Nodes') });

export default function NodesPage(): ReactNode {
  const navigate = useNavigate();
  const add = (): void =>
    openDialog(t('Add a node'), (close) => (
      <NodeForm
        onSaved={({ id }) => {
          close();
          void navigate(`/nodes/${id}`);
        }}
      />
    ));
  const actions = useUser().hasRoomForNodes && (
    <>
      <Button
        variant="default"
        leftSection={<Upload size={16} />}
        onClick={() => openDialog(t('Import nodes'), (close) => <NodeImport onDone={close} />)}
      >
        {t('Import')}
      </Button>
      <AddButton onClick={add}>{t('Add a node')}</AddButton>
    </>
  );

  return (
    <Page
      title={t('Nodes')}
      manual="nodes.md"
      hint={t('A node is one voice agent, with the tools that you give it.')}
      actions={actions}
    >
      <NodeSearch />
    </Page>
  );
}
