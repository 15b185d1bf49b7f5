import { modals } from '@mantine/modals';
import type { ReactNode } from 'react';
import { byId, useQuery } from '../../../api/client';
import { rich, t } from '../../../language';
import { InlineLink } from '../../../parts/links';
import { Notice } from '../../../parts/tone';
import { defineKind } from '../service-kind';

/** A service that holds routines. They are edited on a node's page, since their steps are that node's tools. */
export const routines = defineKind<object>({
  transports: ['routines'],
  labelOf: () => t('Routines'),
  targetOf: (service) => service.routines?.map(({ name }) => name).join(', ') ?? '',
  MoreFields: WhereToEdit,
});

function WhereToEdit({ serviceId = '' }: { serviceId?: string }): ReactNode {
  const nodes = useQuery('get', '/api/mcp-services/{id}', byId(serviceId)).data?.nodes;
  if (!nodes) return null;
  const links = nodes.map(({ id, name }, index) => (
    <span key={id}>
      {index > 0 && ', '}
      <InlineLink to={`/nodes/${id}?tab=routines`} onClick={() => modals.closeAll()}>
        {name}
      </InlineLink>
    </span>
  ));
  return (
    <Notice tone="off">
      {nodes.length
        ? rich('Its routines are edited on the page of a node that uses it: {links}', { links })
        : t("To edit its routines, add this service to a node. Their steps are that node's tools.")}
    </Notice>
  );
}
