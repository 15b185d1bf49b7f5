CREATE TYPE "Role" AS ENUM ('admin');

ALTER TYPE "TokenKind" ADD VALUE 'invitation';

CREATE TABLE "users" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "foldedName" TEXT NOT NULL,
    "role" "Role" NOT NULL,
    "passwordHash" TEXT,
    "isSuspended" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "users_pkey" PRIMARY KEY ("id")
);

CREATE UNIQUE INDEX "users_foldedName_key" ON "users"("foldedName");

-- The password, the logins and the keys that exist become the first admin's.
INSERT INTO "users" ("id", "name", "foldedName", "role", "passwordHash")
VALUES ('admin', 'admin', 'admin', 'admin', (SELECT "value" FROM "properties" WHERE "key" = 'password'));

DELETE FROM "properties" WHERE "key" = 'password';

ALTER TABLE "tokens" ADD COLUMN "userId" TEXT NOT NULL DEFAULT 'admin', ADD COLUMN "inviterId" TEXT;

ALTER TABLE "tokens" ALTER COLUMN "userId" DROP DEFAULT;

CREATE INDEX "tokens_userId_idx" ON "tokens"("userId");

ALTER TABLE "tokens" ADD CONSTRAINT "tokens_userId_fkey" FOREIGN KEY ("userId") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;
