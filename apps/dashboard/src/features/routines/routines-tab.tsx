import type { ButtonProps } from '@mantine/core';
import { ListOrdered } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Schemas } from '../../api/client';
import { type Toolset, useBindings, useToolset } from '../../api/node-queries';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { AddButton } from '../../parts/buttons';
import { Empty, Loaded } from '../../parts/loaded';
import { Rows, Section } from '../../parts/page';
import { addRoutine } from './routine-dialogs';
import { RoutineRow } from './routine-row';

interface Props {
  node: Schemas['Node'];
}

export const NewRoutineButton = ({ node, ...props }: Props & ButtonProps): ReactNode =>
  useUser().mayAct && (
    <AddButton {...props} onClick={() => addRoutine(node)}>
      {t('New routine')}
    </AddButton>
  );

export function RoutinesTab({ node }: Props): ReactNode {
  const bindings = useBindings({ nodeId: node.id });
  const tools = useToolset(node.id);

  function listOf(items: Schemas['Binding'][], toolset: Toolset): ReactNode {
    const rows = items.flatMap(({ service }) => {
      const names =
        service.routines?.map(({ name }) => name) ??
        toolset.origins
          .filter(({ serviceId, isRoutine }) => isRoutine && serviceId === service.id)
          .map(({ originalName }) => originalName);
      return names.map((name) => (
        <RoutineRow key={service.id + name} {...{ node, toolset, service, name }} />
      ));
    });
    const hint = t(
      'No routines yet. With one, "good night" can switch off the lights, set the heating and tell the weather.',
    );
    return rows.length ? <Rows>{rows}</Rows> : <Empty icon={ListOrdered} text={hint} />;
  }

  return (
    <Section
      title={t('Routines')}
      manual="routines.md"
      hint={t("A routine runs several of this node's tools, one after another.")}
      actions={<NewRoutineButton node={node} />}
    >
      <Loaded query={bindings}>
        {({ items }) => <Loaded query={tools}>{(toolset) => listOf(items, toolset)}</Loaded>}
      </Loaded>
    </Section>
  );
}
