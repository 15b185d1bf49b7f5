import { Loader } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../../api/client';
import { type Origin, useTool, useToolset } from '../../api/node-queries';
import { t } from '../../language';
import { Loaded } from '../../parts/loaded';
import { Notice } from '../../parts/tone';

/** A routine by its service, and its name there. */
export interface RoutineId {
  serviceId: string;
  name: string;
}

export const originOfRoutine = ({ serviceId, name }: RoutineId, origins: Origin[] = []): Origin | undefined =>
  origins.find((origin) => origin.serviceId === serviceId && origin.originalName === name);

/** Why a node does not offer a routine. */
export function sayNotOffered(origin?: Origin): string {
  if (origin?.leftOut === 'lacks_step')
    return t('It cannot run, because this node lacks the tool of a step.');
  return origin?.leftOut === 'not_selected' || origin?.leftOut === 'not_reviewed'
    ? t('This node does not offer it yet. Under Tools, tick it in "Choose the tools".')
    : t('This node does not offer it now. Look at its service under Tools.');
}

interface Props {
  nodeId: string;
  routine: RoutineId;
  children: (tool: Schemas['Tool']) => ReactNode;
}

/** Shows its children once the node offers the routine as a tool, and until then says why it does not. */
export function OfferedRoutine({ nodeId, routine, children }: Props): ReactNode {
  const toolset = useToolset(nodeId);
  const origin = originOfRoutine(routine, toolset.data?.origins);
  const tool = useTool(nodeId, origin?.leftOut ? undefined : origin?.name);
  if (tool) return children(tool);
  if (tool === null) return <Loader role="status" aria-label={t('Loading')} />;
  return <Loaded query={toolset}>{() => <Notice tone="warn">{sayNotOffered(origin)}</Notice>}</Loaded>;
}
