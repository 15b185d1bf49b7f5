import { Button, Stack } from '@mantine/core';
import { Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation, useNavigate } from 'react-router';
import type { Routine } from '../../../../../src/contracts/routine';
import type { Schemas } from '../../api/client';
import { useBindings, useToolset } from '../../api/node-queries';
import { mayUse, useUser } from '../../api/user';
import { t } from '../../language';
import { openDialog } from '../../parts/dialogs';
import { Loaded } from '../../parts/loaded';
import { Notice } from '../../parts/tone';
import { OfferedRoutine, type RoutineId } from './offered-routine';
import { type FirstStep, RoutineForm } from './routine-form';
import { homeOf, routinesOf } from './routine-store';
import { RoutineTrial } from './routine-trial';
import { NEW_ROUTINE } from './routine-values';
import { ScheduleForm } from './schedule-form';

type Node = Schemas['Node'];

export const addRoutine = (node: Node, firstSteps?: FirstStep[]): void =>
  openDialog(t('New routine for {node}', { node: node.name }), (close) => (
    <Editor {...{ node, firstSteps, close }} opened={NEW_ROUTINE} />
  ));

export const editRoutine = (node: Node, serviceId: string, opened: Routine): void =>
  openDialog(t('Edit {name}', { name: opened.name }), (close) => (
    <Editor {...{ node, serviceId, opened, close }} />
  ));

export const tryRoutine = (node: Node, routine: RoutineId): void =>
  openDialog(t('Try {name}', { name: routine.name }), (close) => (
    <Stack>
      <OfferedRoutine nodeId={node.id} routine={routine}>
        {(tool) => <RoutineTrial nodeId={node.id} tool={tool} />}
      </OfferedRoutine>
      <BackToEditor {...{ node, routine, close }} />
    </Stack>
  ));

export const scheduleRoutine = (node: Node, routine: RoutineId): void =>
  openDialog(
    t('Schedule {name}', { name: routine.name }),
    (close) => (
      <OfferedRoutine nodeId={node.id} routine={routine}>
        {(tool) => <ScheduleForm node={node} tool={tool} onSaved={close} />}
      </OfferedRoutine>
    ),
    'md',
  );

interface EditorProps {
  node: Node;
  /** Absent for a new routine. */
  serviceId?: string;
  opened: Routine;
  firstSteps?: FirstStep[];
  close: () => void;
}

function Editor({ serviceId, close, ...props }: EditorProps): ReactNode {
  const { node } = props;
  const { asOwner } = useUser();
  const navigate = useNavigate();
  const { pathname } = useLocation();
  const bindings = useBindings({ nodeId: node.id });
  const tools = useToolset(node.id);
  const items = bindings.data?.items ?? [];
  const service = items.find((binding) => binding.serviceId === serviceId)?.service ?? homeOf(items);

  function onSaved(saved: RoutineId, isToTry: boolean): void {
    close();
    const page = `/nodes/${node.id}`;
    void navigate(`${page}?tab=routines`, { replace: pathname === page });
    if (isToTry) tryRoutine(node, saved);
  }

  return (
    <Loaded query={bindings}>
      {() =>
        // A new service belongs to whoever makes it, and a member's node cannot use an admin's own.
        service || mayUse(node, { ...asOwner, isShared: false }) ? (
          <Loaded query={tools}>
            {(toolset) => <RoutineForm {...props} {...{ toolset, service, onSaved }} />}
          </Loaded>
        ) : (
          <Notice tone="warn">{t("Only this node's owner can make its first routine.")}</Notice>
        )
      }
    </Loaded>
  );
}

function BackToEditor({
  node,
  routine,
  close,
}: {
  node: Node;
  routine: RoutineId;
  close: () => void;
}): ReactNode {
  const service = useBindings({ nodeId: node.id }).data?.items.find(
    ({ serviceId }) => serviceId === routine.serviceId,
  )?.service;
  const stored = routinesOf(service).find(({ name }) => name === routine.name);
  if (!stored || !service?.isEditable) return null;
  return (
    <Button
      variant="subtle"
      w="fit-content"
      leftSection={<Pencil size={16} />}
      onClick={() => {
        close();
        editRoutine(node, service.id, stored);
      }}
    >
      {t('Edit the routine')}
    </Button>
  );
}
