import { Button } from '@mantine/core';
import { modals } from '@mantine/modals';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Schemas } from '../../api/client';
import { isBehindSearch, useToolset } from '../../api/node-queries';
import { t } from '../../language';
import { Hint } from '../../parts/text';
import { argumentsOf, type LoggedArguments, originOf } from './logged-call';

/** A logged call that is to be tried again. It is passed in the history's state, to keep private arguments out of URLs. */
export interface Retry extends LoggedArguments {
  tool: string;
}

/** Links to the called tool in the tester. */
export function TryAgain({ call }: { call: Schemas['Call'] }): ReactNode {
  const own = useToolset(call.nodeId);
  const inChat = useToolset(call.nodeId, 'openai');
  if (own.isPending || inChat.isPending) return null;
  const { tools = [], origins = [] } = own.data ?? {};
  const name = call.serviceId ? originOf(call, origins, inChat.data?.origins ?? [])?.name : call.tool;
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
