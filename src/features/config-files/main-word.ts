import { maskArgs } from '../../platform/secrets/masking.js';

/** These run what a later word names. */
const LAUNCHER =
  /(^|[\\/])(npx|npm|pnpx|pnpm|yarn|bunx?|node|deno|tsx|uvx?|pipx|poetry|py|python[\d.]*|fastmcp|ruby|php|java|dnx|dotnet|go|docker|podman|cmd|wsl|(ba|z)?sh)(\.exe|\.cmd)?$/i;
const CONTAINER = /(^|[\\/])(docker|podman)(\.exe)?$/i;
const VERB = /^(run|dlx|exec|tool|container|\/c)$/i;
const OPTION_WITH_VALUE = /^(-e|--env|--with|--python|--from|--registry|--index-url|--index)$/;
/** Most options of `docker run` take a value, so the list is of those that take none. */
const CONTAINER_SWITCH = /^(-[itdP]+|--(rm|init|interactive|tty|privileged|read-only)|.*=.*)$/;

/**
 * The word of a command line that says which program it is, with secrets masked: the package, script or image after a
 * launcher, or else the command. The program's own arguments never count, since any of them may be a key.
 */
export function mainWordOf(words: string[]): string {
  const shown = maskArgs(words);
  const [command = ''] = shown;
  if (!LAUNCHER.test(command)) return command;
  // A script may hold a key anywhere, so only a shell's is looked into.
  const [, option = '', script = ''] = words;
  if (/^-[a-z]*c$/.test(option))
    return command.endsWith('sh')
      ? mainWordOf(
          script
            .trim()
            .replace(/^(\w+=\S*\s+)+/, '')
            .split(/\s+/),
        )
      : command;
  const container = words.findIndex((word) => CONTAINER.test(word));
  const isOptionValue = (index: number): boolean => {
    const before = words[index - 1] ?? '';
    if (!before.startsWith('-')) return false;
    if (container >= 0 && container < index) return !CONTAINER_SWITCH.test(before);
    return OPTION_WITH_VALUE.test(before) || (before !== '-y' && shown[index] !== words[index]);
  };
  return (
    shown.find(
      (word, index) =>
        !/^-|^\w+=/.test(word) && !LAUNCHER.test(word) && !VERB.test(word) && !isOptionValue(index),
    ) ?? command
  );
}
