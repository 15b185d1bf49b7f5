// What a person has put into the box that adds a service.

const LAUNCHER =
  /^(curl|cURL|CURL|npx|bunx|pnpx|uvx|dnx|node|deno|bun|uv|pipx|py|python[\d.]*|java|dotnet|docker|podman|cmd|(pnpm|yarn) dlx|npm exec|go run)(\.exe|\.cmd)? \S/;
const PATH = /^(\.{0,2}\/|~\/|[A-Za-z]:\\)[^\s/]/;
const WITH_FLAG = /^[\w.-]+( [\w@./:-]+)* --?[a-z]/;

export const isUrl = (text: string): boolean => /^https?:\/\/\S+$/i.test(text.replace(/<[^<>]*>/g, 'x'));

export const isCommand = (line: string): boolean =>
  [LAUNCHER, PATH, WITH_FLAG].some((start) => start.test(line));

/** A few words. Anything else may hold a key, so it is never sent to a registry. */
export const isSearch = (text: string): boolean =>
  /^[\p{L}\p{M}\p{N} '’,，.。?？!！_-]{0,60}$/u.test(text) &&
  (!isCommand(text) || /^(python|node|java|docker(?! run))( [a-z]+)+$/.test(text)) &&
  !/ mcp add |(?=[a-z_-]*\d)[\w-]{16}/i.test(text);

export const looksLikeOpenApi = (text: string): boolean =>
  /(^\ufeff?|[\r\n]|[{,]\s{0,99}(?="))["']?(openapi|swagger)["']? ?:\s?["']?[23]\.\d/.test(text) &&
  /\bpaths["']? ?:/.test(text);
