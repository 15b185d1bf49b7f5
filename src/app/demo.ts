import { z } from 'zod';

export const demoCallSchema = z.object({ tool: z.string(), heard: z.string() });
export type DemoCallDto = z.infer<typeof demoCallSchema>;

/** What `switchboard demo` adds to a gateway. No other gateway has one. */
export abstract class Demo {
  /** Makes the simulated speaker call a tool over its socket. */
  abstract speak(): Promise<DemoCallDto>;
  /** Makes it call the tool that needs approval. */
  abstract askForDoor(): Promise<DemoCallDto>;
}
