import { t } from '../../language';

/** What a service loses when it is replaced, as a sentence. */
export function sayLosses(losses: string[]): string {
  const fields: Record<string, string> = {
    url: t('its URL', '网址'),
    auth: t('its key or sign-in', '密钥或登录'),
    command: t('its command', '命令'),
    args: t('its arguments', '参数'),
    cwd: t('its folder', '工作目录'),
    envFile: t('the variables of its .env file', '.env 文件里的环境变量'),
    description: t('its description', '描述'),
    trustedCertificate: t('its trusted certificate', '已信任的证书'),
    timeoutMs: t('its time limit', '超时时间'),
    toolsOff: t('which tools are off', '已关闭工具的设置'),
    toolsOnly: t('which tools are on', '仅启用工具的设置'),
    defaults: t('the defaults of its bindings', '绑定的默认设置'),
    toolDescriptions: t("its tools' descriptions", '工具描述'),
  };
  const names = losses.map(
    (loss) =>
      fields[loss] ??
      loss
        .replace(/^headers\./, t('the header ', '请求头 '))
        .replace(/^env\./, t('the variable ', '环境变量 ')),
  );
  return names.length
    ? t(`Replacing it loses or overwrites: ${names.join(', ')}.`, `替换后将丢失或覆盖：${names.join('、')}。`)
    : t('Replacing it loses nothing.', '替换不会丢失任何设置。');
}
