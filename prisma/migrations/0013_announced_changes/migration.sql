-- Each statement notes which records it has written, in settings that end with its transaction. `Database.change`
-- reads the notes before it commits. A note has a setting of its own, so that many statements take linear time.
CREATE FUNCTION note_change() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  ids json;
  number int := coalesce(nullif(current_setting('switchboard.notes', true), '')::int, 0) + 1;
BEGIN
  EXECUTE format('SELECT json_agg(%1$I) FROM written WHERE %1$I IS NOT NULL', TG_ARGV[1]) INTO ids;
  IF ids IS NOT NULL THEN
    PERFORM set_config('switchboard.notes', number::text, true);
    PERFORM set_config('switchboard.note_' || number, json_build_array(TG_ARGV[0], ids)::text, true);
  END IF;
  RETURN NULL;
END $$;

-- Announces each write to a table as a change of the subject's records, whose ids are in the given column.
CREATE PROCEDURE announce(source text, id_column text DEFAULT 'id', subject text DEFAULT NULL) LANGUAGE plpgsql AS $$
DECLARE
  operation text;
BEGIN
  FOREACH operation IN ARRAY ARRAY['insert', 'update', 'delete'] LOOP
    EXECUTE format(
      'CREATE TRIGGER %I AFTER %s ON %I REFERENCING %s TABLE AS written EXECUTE FUNCTION note_change(%L, %L)',
      concat_ws('_', 'announce', id_column, operation), operation, source,
      CASE operation WHEN 'delete' THEN 'OLD' ELSE 'NEW' END, coalesce(subject, source), id_column);
  END LOOP;
END $$;

CALL announce('users');
CALL announce('profiles');
CALL announce('nodes');
CALL announce('services');
CALL announce('bindings', 'nodeId', 'nodes');
CALL announce('bindings', 'profileId', 'profiles');
CALL announce('credentials', 'nodeId', 'nodes');
CALL announce('declared_addresses', 'source');
CALL announce('tokens', 'userId');
CALL announce('properties', 'key');
CALL announce('approvals');
CALL announce('conversations');
