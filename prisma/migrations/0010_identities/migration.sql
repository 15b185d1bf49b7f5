ALTER TABLE "users" ADD COLUMN "oidcIssuer" TEXT, ADD COLUMN "oidcSubject" TEXT;
CREATE UNIQUE INDEX "users_oidcIssuer_oidcSubject_key" ON "users"("oidcIssuer", "oidcSubject");

ALTER TABLE "tokens" ADD COLUMN "address" TEXT, ADD COLUMN "userAgent" TEXT;

CREATE TABLE "login_attempts" (
    "key" TEXT NOT NULL,
    "points" INTEGER NOT NULL DEFAULT 0,
    "expire" BIGINT,

    CONSTRAINT "login_attempts_pkey" PRIMARY KEY ("key")
);
