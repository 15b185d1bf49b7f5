import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../../api/client';
import { useUser } from '../../api/user';
import { rich, t } from '../../language';
import { Section, useUrlState } from '../../parts/page';
import { Ago } from '../../parts/time';
import { BindingList } from '../bindings/binding-list';
import { NewRoutineButton } from '../routines/routines-tab';
import { AddServiceButton } from '../services/add/add-service';
import { TokenMeter } from '../tools/token-meter';
import { ToolList } from '../tools/tool-list';

export function ToolsTab({ node }: { node: Schemas['Node'] }): ReactNode {
  const [, setUrl] = useUrlState();
  const { mayAct } = useUser();
  return (
    <Stack>
      <Section
        title={t('Services')}
        manual="getting-started.md"
        hint={t('Each service bound here gives the agent its tools.')}
        actions={mayAct && <AddServiceButton nodeOrProfile={{ nodeId: node.id }} />}
      >
        <BindingList nodeOrProfile={{ nodeId: node.id }} />
      </Section>
      <Section
        title={t('Tools that the agent gets')}
        manual="voice.md"
        hint={rich('It last fetched this list: {time}', { time: <Ago time={node.lastListedAt} /> })}
        actions={<NewRoutineButton node={node} variant="default" />}
      >
        <TokenMeter nodeId={node.id} />
        <ToolList nodeId={node.id} onTry={mayAct ? (tool) => setUrl({ tab: 'try', tool }) : undefined} />
      </Section>
    </Stack>
  );
}
