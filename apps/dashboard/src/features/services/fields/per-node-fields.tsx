import { Checkbox, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { t } from '../../../language';
import { Details, Hint } from '../../../parts/text';
import type { FieldsProps } from '../service-kind';

export const PerNodeFields = <Values extends { isSeparate: boolean }>({
  form,
  stored,
  isOpen,
  children,
}: FieldsProps<Values> & { isOpen?: boolean; children?: ReactNode }): ReactNode => (
  <Details summary={t('For each node')} open={stored.isSeparate || isOpen}>
    <Stack gap="xs" mt="xs">
      <Hint>
        {t(
          "In the fields above, '{{node.id}}' stands for the node that calls, '{{var.NAME}}' for one of its variables, and '{{credential.NAME}}' for a secret of its own. Nodes whose values differ get a connection or a program each.",
        )}
      </Hint>
      <Checkbox
        label={t('Give each node its own, whatever its values')}
        {...form.getInputProps('isSeparate', { type: 'checkbox' })}
      />
      {children}
    </Stack>
  </Details>
);
