import { Box, Group, Stack, Text } from '@mantine/core';
import { Pencil, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { isWait, sayDuration, type Step } from '../../../../../src/contracts/routine';
import { ALL, type Schemas, useQuery } from '../../api/client';
import type { Toolset } from '../../api/node-queries';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { IconButton, SmallButton } from '../../parts/buttons';
import { confirm } from '../../parts/dialogs';
import { Caption, WarningText } from '../../parts/text';
import { ReminderRow } from '../reminders/reminder-list';
import { originOfRoutine, sayNotOffered } from './offered-routine';
import { editRoutine, scheduleRoutine, tryRoutine } from './routine-dialogs';
import { deleteRoutine, routinesOf, sayOtherNodes } from './routine-store';
import { originOfStep } from './step-tools';

interface Props {
  node: Schemas['Node'];
  toolset: Toolset;
  service: Schemas['Service'];
  name: string;
}

export function RoutineRow({ node, toolset: { tools, origins }, service, name }: Props): ReactNode {
  const { mayAct } = useUser();
  const id = { serviceId: service.id, name };
  // A member does not get the definition of a service that is shared with them.
  const routine = routinesOf(service).find((each) => each.name === name);
  const origin = originOfRoutine(id, origins);
  const isOffered = origin && !origin.leftOut;
  const query = { nodeId: node.id, ...ALL };
  const schedules = (
    useQuery('get', '/api/reminders', { params: { query } }, { enabled: mayAct }).data?.items ?? []
  ).filter(({ kind, text }) => kind === 'call' && text.startsWith(`${origin?.name ?? name} (`));

  const sayStep = (step: Step): string =>
    isWait(step)
      ? t('wait {duration}', { duration: sayDuration(step.waitSeconds, t) })
      : (originOfStep(step, origins)?.name ?? step.tool);
  const remove = (): void =>
    confirm(
      t('Delete {name}?', { name }),
      t.sentences(
        t('The speaker can no longer run it.'),
        sayOtherNodes(service, node.id),
        schedules.length > 0 &&
          t('Its schedules will fail until you cancel them under "Reminders and messages".'),
      ),
      t('Delete'),
      () => deleteRoutine(service, name),
    );

  return (
    <Stack gap="xs" role="group" aria-label={name}>
      <Group gap="xs" justify="flex-end">
        <Box flex="1 1 16rem">
          <Text fw={600}>{name}</Text>
          <Text size="sm" lineClamp={2}>
            {routine?.description ??
              origin?.summary ??
              tools.find((tool) => tool.name === origin?.name)?.description}
          </Text>
          <Caption lineClamp={2}>{routine?.steps.map(sayStep).join(' → ')}</Caption>
          {!isOffered && <WarningText>{sayNotOffered(origin)}</WarningText>}
        </Box>
        <Group gap={4} wrap="nowrap">
          {mayAct && isOffered && (
            <>
              <SmallButton aria-label={t('Try {name}', { name })} onClick={() => tryRoutine(node, id)}>
                {t('Try')}
              </SmallButton>
              <SmallButton
                aria-label={t('Schedule {name}', { name })}
                onClick={() => scheduleRoutine(node, id)}
              >
                {t('verb::Schedule')}
              </SmallButton>
            </>
          )}
          {routine && service.isEditable && (
            <>
              <IconButton
                icon={Pencil}
                label={t('Edit {name}', { name })}
                onClick={() => editRoutine(node, service.id, routine)}
              />
              <IconButton icon={Trash2} label={t('Delete {name}', { name })} onClick={remove} />
            </>
          )}
        </Group>
      </Group>
      {schedules.map((schedule) => (
        <div key={schedule.id} className="steps">
          <ReminderRow reminder={schedule} namesNode={false} />
        </div>
      ))}
    </Stack>
  );
}
