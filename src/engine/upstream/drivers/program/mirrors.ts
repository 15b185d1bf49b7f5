// The package mirrors that can be chosen in Settings. No request can name another, since a mirror decides which code runs here.
import type { Preferences } from '../../../state/preference-store.js';

type Variables = Record<string, string>;
type Mirror = Preferences['packageMirror'];

const MIRRORS: Record<NonNullable<Mirror>, { npm: string; pypi: string }> = {
  alibaba: { npm: 'https://registry.npmmirror.com/', pypi: 'https://mirrors.aliyun.com/pypi/simple' },
  tencent: {
    npm: 'https://mirrors.cloud.tencent.com/npm/',
    pypi: 'https://mirrors.cloud.tencent.com/pypi/simple',
  },
  huawei: {
    npm: 'https://repo.huaweicloud.com/repository/npm/',
    pypi: 'https://repo.huaweicloud.com/repository/pypi/simple',
  },
};
const NAMES_NPM = /^NPM_CONFIG_REGISTRY$/i;
const NAMES_PYPI = /^((PIP|UV)_INDEX_URL|UV_DEFAULT_INDEX)$/i;

/** Gives the variables that send npm, pip and uv to a mirror. A source that the program's other variables name is left as it is. */
export function mirrorVariables(mirror: Mirror, others: Variables): Variables {
  if (!mirror) return {};
  const { npm, pypi } = MIRRORS[mirror];
  const has = (pattern: RegExp): boolean =>
    Object.entries(others).some(([name, value]) => value && pattern.test(name));
  return {
    ...(!has(NAMES_NPM) && { NPM_CONFIG_REGISTRY: npm }),
    ...(!has(NAMES_PYPI) && { PIP_INDEX_URL: pypi, UV_DEFAULT_INDEX: pypi }),
  };
}
