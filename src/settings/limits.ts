const MIB = 1024 * 1024;

/** Input past one of these gets a quick refusal that names it. docs/settings.md lists them. */
export const limits = {
  inputBytes: 8 * MIB,
  replyBytes: 32 * MIB,
  catalogEntries: 2000,
  nesting: 64,
  callsPerNode: 64,
  chatRounds: 10,
} as const;

export const inMib = (bytes: number): string => `${bytes / MIB} MiB`;
