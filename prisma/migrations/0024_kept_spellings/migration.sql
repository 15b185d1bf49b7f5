-- The default comes second, so that the existing nodes have null until a start has converted them.
ALTER TABLE "nodes" ADD COLUMN "keptSpellings" JSONB;
ALTER TABLE "nodes" ALTER COLUMN "keptSpellings" SET DEFAULT '[]';
