import { TextInput } from '@mantine/core';
import { Search } from 'lucide-react';
import type { ReactNode } from 'react';
import { t } from '../language';

interface SearchFieldProps {
  value: string;
  hint?: string;
  onSearch: (text: string) => void;
}

export const SearchField = ({ value, hint, onSearch }: SearchFieldProps): ReactNode => (
  <TextInput
    flex="2 1 12rem"
    type="search"
    aria-label={t('Search')}
    placeholder={hint ?? t('Search')}
    leftSection={<Search size={16} />}
    maxLength={200}
    value={value}
    // Within a form, Enter would save it.
    onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
    onChange={({ target }) => onSearch(target.value)}
  />
);
