import { Anchor, Card, Stepper } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { byId, useQuery } from '../api/client';
import { AgentStep, EnableStep } from '../features/nodes/first-steps';
import { AddService } from '../features/services/add/add-service';
import { t } from '../language';
import { Loaded } from '../parts/loaded';
import { Page, useUrlState } from '../parts/page';

/** The guided first run. Its step follows from what exists, so a reload carries on where it was. */
export default function WelcomePage(): ReactNode {
  const [{ node: id = '' }, setUrl] = useUrlState();
  const node = useQuery('get', '/api/mcp-servers/{id}', byId(id), { enabled: Boolean(id) });
  const bindings = useQuery('get', '/api/mcp-servers/{id}/bindings', byId(id), { enabled: Boolean(id) });
  const step = !id ? 0 : bindings.data?.total ? 2 : 1;

  return (
    <Page
      title={t('Give your agent its first tools')}
      manual="getting-started.md"
      actions={
        <Anchor component={Link} to="/nodes" size="sm">
          {t('Skip')}
        </Anchor>
      }
    >
      <Card maw={760} style={{ overflow: 'visible' }}>
        <Stepper
          active={step}
          size="xs"
          mb="lg"
          allowNextStepsSelect={false}
          wrap={false}
          styles={{
            stepLabel: { whiteSpace: 'nowrap' },
            stepBody: { marginLeft: 6 },
            separator: { marginInline: 6 },
          }}
        >
          <Stepper.Step label={t('Agent')} />
          <Stepper.Step label={t('Service')} />
          <Stepper.Step label={t('Tools')} />
        </Stepper>
        {step === 0 && <AgentStep onDone={(created) => setUrl({ node: created.id })} />}
        {step === 1 && (
          <Loaded query={bindings}>{() => <AddService nodeOrProfile={{ nodeId: id }} />}</Loaded>
        )}
        {step === 2 && <Loaded query={node}>{(data) => <EnableStep node={data} />}</Loaded>}
      </Card>
    </Page>
  );
}
