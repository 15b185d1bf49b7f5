import type * as Swagger from '@nestjs/swagger';

type Decorator = MethodDecorator | ClassDecorator;
type Target = Parameters<MethodDecorator>;

const waiting: ((swagger: typeof Swagger) => void)[] = [];

/** Decorators of @nestjs/swagger. Only the build applies them, so that a gateway never loads that library. */
export const Documented = (
  decorators: (swagger: typeof Swagger) => Decorator[],
): MethodDecorator & ClassDecorator =>
  ((...target: Target): void => {
    waiting.push((swagger) =>
      decorators(swagger).forEach((decorate) => (decorate as MethodDecorator)(...target)),
    );
  }) as MethodDecorator & ClassDecorator;

export function applyDocumentation(swagger: typeof Swagger): void {
  for (const apply of waiting.splice(0)) apply(swagger);
}
