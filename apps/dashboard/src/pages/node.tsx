import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import type { Schemas } from '../api/client';
import { useNode } from '../api/node-queries';
import { useUser } from '../api/user';
import { CallList } from '../features/activity/call-list';
import { ChangesTab } from '../features/nodes/changes-tab';
import { ConnectionHistory } from '../features/nodes/connection-history';
import { Diagnosis } from '../features/nodes/diagnosis';
import { HostsTab } from '../features/nodes/hosts-tab';
import { MessagesTab } from '../features/nodes/messages-tab';
import { NodeActions } from '../features/nodes/node-actions';
import { NodeSummary } from '../features/nodes/node-summary';
import { ToolsTab } from '../features/nodes/tools-tab';
import { RoutineFromCalls } from '../features/routines/from-calls';
import { RoutinesTab } from '../features/routines/routines-tab';
import { LibraryTab } from '../features/tools/library-tab';
import { Tester } from '../features/tools/tester';
import { t } from '../language';
import { FoldedTabs } from '../parts/folded-tabs';
import { Loaded } from '../parts/loaded';
import { OwnerBadges } from '../parts/owner';
import { Page } from '../parts/page';

export default function NodePage(): ReactNode {
  const { id = '' } = useParams();
  const query = useNode(id);
  return <Loaded query={query}>{(node) => <NodeDetails key={id} node={node} />}</Loaded>;
}

function NodeDetails({ node }: { node: Schemas['Node'] }): ReactNode {
  const { mayAct } = useUser();
  const common = [
    { value: 'tools', label: t('Tools'), content: <ToolsTab node={node} /> },
    mayAct && { value: 'try', label: t('Try a tool'), content: <Tester nodeId={node.id} /> },
    {
      value: 'activity',
      label: t('Activity'),
      content: <CallList nodeId={node.id} Action={RoutineFromCalls} />,
    },
  ].filter((tab) => tab !== false);
  const others = [
    { value: 'routines', label: t('Routines'), content: <RoutinesTab node={node} /> },
    mayAct && { value: 'messages', label: t('Reminders and messages'), content: <MessagesTab node={node} /> },
    { value: 'history', label: t('Connections'), content: <ConnectionHistory node={node} /> },
    { value: 'changes', label: t('Changes'), content: <ChangesTab nodeId={node.id} /> },
    mayAct && { value: 'hosts', label: t('Use elsewhere'), content: <HostsTab node={node} /> },
    mayAct && {
      value: 'library',
      label: t('Prompts and resources'),
      content: <LibraryTab nodeId={node.id} />,
    },
  ].filter((tab) => tab !== false);
  return (
    <Page
      title={node.name}
      hint={node.description}
      actions={
        <>
          <OwnerBadges thing={node} />
          <NodeActions node={node} />
        </>
      }
    >
      <NodeSummary node={node} />
      <Diagnosis nodeId={node.id} />
      <FoldedTabs common={common} others={others} />
    </Page>
  );
}
