import { Card, Group, Loader } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Navigate, useNavigate, useSearchParams } from 'react-router';
import { api, dataOf } from '../api/client';
import { explainError } from '../api/explain';
import { OwnServiceStep } from '../features/services/add/tools-step';
import { originOfSignIn, signIn } from '../features/services/sign-in';
import { t } from '../language';
import { SmallActionButton } from '../parts/actions';
import { PageLink } from '../parts/links';
import { Page } from '../parts/page';
import { Notice } from '../parts/tone';

/** Where the authorization server sends the browser back to. */
export default function SignedInPage(): ReactNode {
  const navigate = useNavigate();
  const answer = { state: '', ...Object.fromEntries(useSearchParams()[0]) };
  const [id = '', nodeId] = (answer.state.split('.')[0] ?? '').split(':');
  const origin = originOfSignIn(id);
  const { from = '/services', nodeOrProfile } = origin;
  // Its key names no route, so no refresh sends the one-time code again.
  const { data, error } = useQuery({
    queryKey: [answer.state, ''],
    queryFn: () => dataOf(api.POST('/api/mcp-services/signed-in', { body: answer })),
  });
  const leave = (): void => void navigate(from, { replace: true });

  if (data && !nodeOrProfile) return <Navigate to={from} replace />;
  return (
    <Page title={data ? data.name : t('Signing in')}>
      {data && (
        <Card maw={760}>
          <OwnServiceStep serviceId={data.id} nodeOrProfile={nodeOrProfile} onBack={leave} onDone={leave} />
        </Card>
      )}
      {error && (
        <Notice tone="bad">
          <Group justify="space-between">
            {explainError(error)}
            <SmallActionButton action={() => signIn({ id, auth: { type: 'oauth' } }, origin, nodeId)}>
              {t('Sign in again')}
            </SmallActionButton>
          </Group>
        </Notice>
      )}
      {!data && !error && <Loader role="status" aria-label={t('Loading')} />}
      <PageLink to="/services">{t('Back to the services')}</PageLink>
    </Page>
  );
}
