-- The keys that exist could chat, and keep that.
ALTER TABLE "tokens" ADD COLUMN "mayChat" BOOLEAN NOT NULL DEFAULT true;
ALTER TABLE "tokens" ALTER COLUMN "mayChat" SET DEFAULT false;

ALTER TABLE "tokens" ADD COLUMN "isConfined" BOOLEAN NOT NULL DEFAULT false;
