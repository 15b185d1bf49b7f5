ALTER TABLE "nodes" ALTER COLUMN "listing" SET DEFAULT 'fit';
