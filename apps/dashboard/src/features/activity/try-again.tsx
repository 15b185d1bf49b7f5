import { Button } from '@mantine/core';
import { modals } from '@mantine/modals';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Schemas } from '../../api/client';
import { isBehindSearch, useToolset } from '../../api/node-queries';
import { t } from '../../language';
import { isRecord, parseJson } from '../../parts/json';
import { MASK } from '../../parts/secret-input';
import { Hint } from '../../parts/text';

type Call = Schemas['Call'];
type Origins = Schemas['Toolset']['origins'];

/** A logged call that is to be tried again. It is passed in the history's state, to keep private arguments out of URLs. */
export interface Retry {
  tool: string;
  arguments: Record<string, unknown>;
  /** Whether the log lacks some of its arguments. */
  isIncomplete: boolean;
}

/** Links to the called tool in the tester. Its name is looked up, since chat and Apps may know it by another. */
export function TryAgain({ call }: { call: Call }): ReactNode {
  const own = useToolset(call.nodeId);
  const inChat = useToolset(call.nodeId, 'openai');
  if (own.isPending || inChat.isPending) return null;
  const { tools = [], origins = [] } = own.data ?? {};
  const name = call.serviceId ? testerNameOf(call, origins, inChat.data?.origins ?? []) : call.tool;
  const tool = [...tools, ...origins.filter(isBehindSearch)].find((each) => each.name === name)?.name;
  if (!tool) {
    return <Hint ta="right">{t('It cannot be tried again: the node does not offer this tool now.')}</Hint>;
  }
  return (
    <Button
      component={Link}
      to={`/nodes/${call.nodeId}?tab=try&tool=${encodeURIComponent(tool)}`}
      state={{ tool, ...argumentsOf(call) } satisfies Retry}
      ml="auto"
      onClick={() => modals.closeAll()}
    >
      {t('Try again in the tester')}
    </Button>
  );
}

function testerNameOf({ tool, serviceId, front }: Call, own: Origins, inChat: Origins): string | undefined {
  const isOfService = (origin: Origins[number]): boolean => origin.serviceId === serviceId;
  const called = (front === 'chat' ? [...inChat, ...own] : [...own, ...inChat])
    .filter(isOfService)
    .find(({ name }) => name === tool);
  const original = front === 'app' ? tool : called?.originalName;
  return own.filter(isOfService).find(({ originalName, leftOut }) => originalName === original && !leftOut)
    ?.name;
}

/** Leaves out the arguments that the log has masked. If the log clipped them, they are not JSON, and all are left out. */
function argumentsOf(call: Call): Omit<Retry, 'tool'> {
  const logged = parseJson(call.arguments ?? '');
  if (!isRecord(logged)) return { arguments: {}, isIncomplete: true };
  const whole = Object.entries(logged).filter(([, value]) => !JSON.stringify(value).includes(MASK));
  return { arguments: Object.fromEntries(whole), isIncomplete: whole.length < Object.keys(logged).length };
}
