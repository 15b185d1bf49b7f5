import { FileInput, Textarea } from '@mantine/core';
import type { UseFormReturnType } from '@mantine/form';
import { FileUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { t } from '../language';

export interface Source {
  text: string;
  file: File | null;
}

/** Pasted text, or a file in its place. */
export const ImportSource = ({
  form,
  label,
  example,
}: {
  form: UseFormReturnType<Source>;
  label: string;
  example: string;
}): ReactNode => (
  <>
    {!form.values.file && (
      <Textarea
        autosize={false}
        label={label}
        placeholder={example}
        rows={6}
        spellCheck={false}
        data-autofocus
        {...form.getInputProps('text')}
      />
    )}
    <FileInput
      label={t('Or choose a file')}
      leftSection={<FileUp size={16} />}
      clearable
      {...form.getInputProps('file')}
    />
  </>
);
