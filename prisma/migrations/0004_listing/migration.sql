-- CreateEnum
CREATE TYPE "Listing" AS ENUM ('all', 'fit');

-- AlterTable
ALTER TABLE "nodes" ADD COLUMN     "listing" "Listing" NOT NULL DEFAULT 'all';
