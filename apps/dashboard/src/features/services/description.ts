import type { Schemas } from '../../api/client';
import { t } from '../../language';

/** The built-in services come from a file that is in English, and nobody can edit them, so they are translated here. */
export function descriptionOf({
  source,
  name,
  description,
}: Pick<Schemas['Service'], 'source' | 'name' | 'description'>): string {
  const builtIn: Record<string, string> = {
    'microsoft-learn': t("Searches Microsoft's documentation"),
    context7: t('Looks up the documentation of programming libraries'),
    nuget: t('Finds .NET packages. Needs the .NET 10 SDK'),
  };
  return (source === 'system' && builtIn[name]) || description;
}
