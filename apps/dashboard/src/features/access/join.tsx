import { Divider, PasswordInput, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useLocation, useNavigate } from 'react-router';
import { api, dataOf, refreshed, useQuery as useApiQuery } from '../../api/client';
import { language, t } from '../../language';
import { ActionButton } from '../../parts/actions';
import { Form, longEnough } from '../../parts/form';
import { Loaded } from '../../parts/loaded';
import { Outside } from '../../parts/outside';
import { Page } from '../../parts/page';
import { goToProvider } from './identity';

/** The page behind an invitation, or behind a link that resets a password. */
export function Join(): ReactNode {
  const code = /code=(\w+)/.exec(useLocation().hash)?.[1] ?? '';
  const navigate = useNavigate();
  const invitee = useQuery({
    // The key has no route, so the query is not refetched after the link is used up.
    queryKey: ['invitee', '', code],
    queryFn: () => dataOf(api.POST('/api/auth/invitation', { body: { code } })),
  });
  const provider = useApiQuery('get', '/api/auth').data?.identityProvider;
  const form = useForm({ initialValues: { password: '' }, validate: { password: longEnough } });

  async function join({ password }: typeof form.values): Promise<void> {
    await api.POST('/api/auth/join', { body: { code, password, language: language() } });
    await refreshed();
    await navigate('/', { replace: true });
  }

  return (
    <Outside>
      <Page title={provider && invitee.data?.isNew ? t('Join Switchboard') : t('Choose your password')}>
        <Loaded query={invitee}>
          {({ name, isNew }) => (
            <>
              {provider && isNew && (
                <>
                  <ActionButton
                    variant="default"
                    action={() =>
                      goToProvider(api.POST('/api/auth/oidc/join', { body: { code, language: language() } }))
                    }
                  >
                    {t('Join with {provider}', { provider })}
                  </ActionButton>
                  <Divider label={t('or with a password')} />
                </>
              )}
              <Form form={form} submit={t('Set the password')} onSubmit={join}>
                <TextInput label={t('You log in as')} autoComplete="username" value={name} readOnly />
                <PasswordInput
                  label={t('Password')}
                  description={t('At least 8 characters.')}
                  autoComplete="new-password"
                  autoFocus
                  {...form.getInputProps('password')}
                />
              </Form>
            </>
          )}
        </Loaded>
      </Page>
    </Outside>
  );
}
