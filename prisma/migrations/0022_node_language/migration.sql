ALTER TABLE "nodes" ADD COLUMN "language" TEXT;
