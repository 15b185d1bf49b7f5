import { Anchor } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link, Navigate, useSearchParams } from 'react-router';
import { api, byId, dataOf } from '../../api/client';
import { t } from '../../language';
import { Loaded } from '../../parts/loaded';
import { Page } from '../../parts/page';

export async function signIn(serviceId: string): Promise<void> {
  location.assign((await dataOf(api.POST('/api/mcp-services/{id}/sign-in', byId(serviceId)))).url);
}

/** Where the authorization server sends the browser back to. */
export function SignedInPage(): ReactNode {
  const answer = { state: '', ...Object.fromEntries(useSearchParams()[0]) };
  // Its key names no route, so no refresh sends the one-time code again.
  const finishing = useQuery({
    queryKey: [answer.state, ''],
    queryFn: () => dataOf(api.POST('/api/mcp-services/signed-in', { body: answer })),
  });
  return (
    <Page title={t('Signing in', '正在登录')}>
      <Loaded query={finishing}>{() => <Navigate to="/services" replace />}</Loaded>
      <Anchor component={Link} to="/services">
        {t('Back to the services', '返回服务列表')}
      </Anchor>
    </Page>
  );
}
