import { Button, Checkbox } from '@mantine/core';
import { useForm } from '@mantine/form';
import { type ReactNode, useState } from 'react';
import { ADD_ON_SERVICE } from '../../../../../../src/contracts/packages';
import { ALL, api, dataOf, type Schemas, useQuery } from '../../../api/client';
import { useOwnerOf } from '../../../api/node-queries';
import { mayUse, useUser } from '../../../api/user';
import { language, t } from '../../../language';
import { Form } from '../../../parts/form';
import { Loaded } from '../../../parts/loaded';
import { Hint } from '../../../parts/text';
import { ZoneOffer } from '../../../parts/zone-offer';
import { AddService } from './add-service';
import { readDrafts } from './choice';
import { bind } from './tools-step';

interface Offer extends Pick<Schemas['Template'], 'id' | 'name' | 'description'> {
  serviceId(): Promise<string>;
}

/** Takes the service that the user has already, so that a second try adds no copy. @returns its id */
async function serviceFor({ text }: Schemas['Template']): Promise<string> {
  const [draft] = (await readDrafts(text)).items;
  const existing = draft?.sameAs ?? draft?.sameApi;
  return (
    existing ??
    (await dataOf(api.POST('/api/drafts/add', { body: { text, name: draft?.namesake?.freeName } })))
  ).id;
}

/** Offers the everyday services and the home of an add-on, and behind them the search for any other. */
export function FirstServices({ nodeId }: { nodeId: string }): ReactNode {
  const [isSearching, setSearching] = useState(!useUser().hasRoomForServices);
  const query = useQuery('get', '/api/discover', {
    params: { query: { language: language(), registry: 'false' } },
  });
  const services = useQuery('get', '/api/mcp-services', { params: { query: ALL } });
  const owner = useOwnerOf({ nodeId });
  const homes = (services.data?.items ?? [])
    .filter(
      (each) => each.source === 'system' && each.name === ADD_ON_SERVICE && each.isEnabled && !each.isMissing,
    )
    .filter((each) => owner && mayUse(owner, each));
  const offered: Offer[] = [
    ...homes.map(({ id, name }) => ({
      id,
      name,
      description: t(
        'The lights and fans of this home. It needs the integration "Model Context Protocol Server".',
      ),
      serviceId: async () => id,
    })),
    ...(query.data?.items ?? [])
      .filter(({ isEveryday }) => isEveryday)
      .map((template) => ({ ...template, serviceId: () => serviceFor(template) })),
  ];
  // Messages are of no use until the node has a channel.
  const form = useForm({ initialValues: { unticked: ['messages'] } });
  const { unticked } = form.values;

  async function add(): Promise<void> {
    const ids: string[] = [];
    for (const offer of offered) if (!unticked.includes(offer.id)) ids.push(await offer.serviceId());
    if (ids.length === 0) setSearching(true);
    for (const id of ids) await bind({ nodeId }, id);
  }

  if (isSearching) return <AddService nodeOrProfile={{ nodeId }} />;
  const other = (
    <Button variant="default" onClick={() => setSearching(true)}>
      {t('Choose another service')}
    </Button>
  );
  return (
    <Loaded query={query}>
      {() => (
        <Loaded query={services}>
          {() => (
            <Form form={form} submit={t('Add')} onSubmit={add} actions={other}>
              <Hint>
                {homes.length
                  ? t('These need no account and no key.')
                  : t('These run inside Switchboard, and need no account.')}
              </Hint>
              {offered.map(({ id, name, description }) => (
                <Checkbox
                  key={id}
                  label={name}
                  description={description}
                  checked={!unticked.includes(id)}
                  onChange={({ target }) =>
                    form.setFieldValue(
                      'unticked',
                      target.checked ? unticked.filter((each) => each !== id) : [...unticked, id],
                    )
                  }
                />
              ))}
              <ZoneOffer />
            </Form>
          )}
        </Loaded>
      )}
    </Loaded>
  );
}
