-- AlterTable
ALTER TABLE "tokens" ADD COLUMN     "isReadOnly" BOOLEAN NOT NULL DEFAULT false;
