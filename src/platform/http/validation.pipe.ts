import { StandardSchemaValidationPipe } from '@nestjs/common';
import type { z } from 'zod';
import { describeIssue } from '../errors/input-reason.js';
import { invalidInput } from '../errors/problem.js';

class ValidationPipe extends StandardSchemaValidationPipe {
  /** Nest would drop a rule or an argument named `prototype` in silence. zod already keeps `__proto__` out of what it builds. */
  protected override stripProtoKeys(): void {}
}

export const validationPipe = new ValidationPipe({
  exceptionFactory: ([issue]) => {
    const field = issue?.path?.map((part) => String(typeof part === 'object' ? part.key : part)).join('.');
    return invalidInput(describeIssue(issue as z.core.$ZodIssue), field || undefined);
  },
});
