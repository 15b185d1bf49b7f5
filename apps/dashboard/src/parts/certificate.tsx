import { TextInput, type TextInputProps } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { useUser } from '../api/user';
import { t } from '../language';
import { SmallButton } from './buttons';
import { confirm } from './dialogs';

/** Shown for a failure that names a certificate. It trusts the one that was on screen, and no later one. */
export function TrustButton({
  fault,
  onTrust,
}: {
  fault: Schemas['Fault'] | null;
  onTrust: (fingerprint: string) => Promise<unknown>;
}): ReactNode {
  const { fingerprint, host = '' } = fault?.params ?? {};
  if (!useUser().mayAct || !fingerprint) return null;
  const ask = (): void =>
    confirm(
      t('Trust this certificate of {host}?', { host }),
      t(
        'Do so only if your server shows the same SHA-256 fingerprint, since whoever holds this certificate gets the keys that are sent to it: {fingerprint}',
        { fingerprint },
      ),
      t('Trust it'),
      () => onTrust(String(fingerprint)),
    );
  return (
    <SmallButton w="fit-content" onClick={ask}>
      {t('Trust its certificate')}
    </SmallButton>
  );
}

export const CertificateField = (props: TextInputProps): ReactNode => (
  <TextInput
    label={t('Trusted certificate')}
    description={t('Only for a self-signed one: its SHA-256 fingerprint.')}
    autoComplete="off"
    spellCheck={false}
    {...props}
  />
);
