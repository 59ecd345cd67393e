-- A database of format 1, dumped in mid-run: one job under way, one waiting, one queued.
SET check_function_bodies = false;
SELECT pg_catalog.set_config('search_path', '', false);
CREATE SCHEMA dbos;
CREATE FUNCTION dbos.enqueue_workflow(workflow_name text, queue_name text, positional_args json[] DEFAULT ARRAY[]::json[], named_args json DEFAULT '{}'::json, class_name text DEFAULT NULL::text, config_name text DEFAULT NULL::text, workflow_id text DEFAULT NULL::text, app_version text DEFAULT NULL::text, timeout_ms bigint DEFAULT NULL::bigint, deadline_epoch_ms bigint DEFAULT NULL::bigint, deduplication_id text DEFAULT NULL::text, priority integer DEFAULT NULL::integer, queue_partition_key text DEFAULT NULL::text, authenticated_user text DEFAULT NULL::text, authenticated_roles text DEFAULT NULL::text, delay_until_epoch_ms bigint DEFAULT NULL::bigint, application_name text DEFAULT NULL::text, object_name text DEFAULT NULL::text, object_id text DEFAULT NULL::text) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    v_workflow_id TEXT;
    v_serialized_inputs TEXT;
    v_owner_xid TEXT;
    v_recovery_attempts INT4 := 0;
    v_priority INT4;
    v_status TEXT;
BEGIN
    -- Validate required parameters
    IF workflow_name IS NULL OR workflow_name = '' THEN
        RAISE EXCEPTION 'Workflow name cannot be null or empty';
    END IF;
    IF queue_name IS NULL OR queue_name = '' THEN
        RAISE EXCEPTION 'Queue name cannot be null or empty';
    END IF;
    IF named_args IS NOT NULL AND jsonb_typeof(named_args::jsonb) != 'object' THEN
        RAISE EXCEPTION 'Named args must be a JSON object';
    END IF;
    IF workflow_id IS NOT NULL AND workflow_id = '' THEN
        RAISE EXCEPTION 'Workflow ID cannot be an empty string if provided.';
    END IF;
    IF delay_until_epoch_ms IS NOT NULL AND delay_until_epoch_ms < 0 THEN
        RAISE EXCEPTION 'delay_until_epoch_ms must be >= 0';
    END IF;
    IF (object_name IS NULL) != (object_id IS NULL) THEN
        RAISE EXCEPTION 'object_name and object_id must be given together';
    END IF;
    IF object_name = '' OR object_id = '' THEN
        RAISE EXCEPTION 'object_name and object_id cannot be empty strings';
    END IF;
    IF object_name IS NOT NULL AND (class_name IS NOT NULL OR config_name IS NOT NULL) THEN
        RAISE EXCEPTION 'object_name and object_id cannot be combined with class_name or config_name';
    END IF;
    v_workflow_id := COALESCE(workflow_id, gen_random_uuid()::TEXT);
    v_owner_xid := gen_random_uuid()::TEXT;
    v_priority := COALESCE(priority, 0);
    v_serialized_inputs := json_build_object(
        'positionalArgs', positional_args,
        'namedArgs', named_args
    )::TEXT;
    v_status := CASE WHEN delay_until_epoch_ms IS NULL THEN 'ENQUEUED' ELSE 'DELAYED' END;
    INSERT INTO "dbos".workflow_status (
        workflow_uuid, status,
        name, class_name, config_name,
        queue_name, deduplication_id, priority, queue_partition_key,
        application_version,
        recovery_attempts,
        workflow_timeout_ms, workflow_deadline_epoch_ms,
        parent_workflow_id, owner_xid, serialization,
        authenticated_user, authenticated_roles,
        delay_until_epoch_ms, application_name,
        object_name, object_id
    ) VALUES (
        v_workflow_id, v_status,
        workflow_name, class_name, config_name,
        queue_name, deduplication_id, v_priority, queue_partition_key,
        app_version,
        v_recovery_attempts,
        timeout_ms, deadline_epoch_ms,
        NULL, v_owner_xid, 'portable_json',
        authenticated_user, authenticated_roles,
        delay_until_epoch_ms, application_name,
        object_name, object_id
    )
    ON CONFLICT (workflow_uuid)
    DO UPDATE SET
        updated_at = EXCLUDED.updated_at;
    INSERT INTO "dbos".workflow_input (
        workflow_uuid, inputs
    ) VALUES (
        v_workflow_id, v_serialized_inputs
    )
    ON CONFLICT (workflow_uuid) DO NOTHING;
    RETURN v_workflow_id;
EXCEPTION
    WHEN unique_violation THEN
        RAISE EXCEPTION 'DBOS queue duplicated'
            USING DETAIL = format('Workflow %s with queue %s and deduplication ID %s already exists', v_workflow_id, queue_name, deduplication_id),
                ERRCODE = 'unique_violation';
END;
$$;
CREATE FUNCTION dbos.notifications_function() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    payload text := NEW.destination_uuid || '::' || NEW.topic;
BEGIN
    PERFORM pg_notify('dbos_notifications_channel', payload);
    RETURN NEW;
END;
$$;
CREATE FUNCTION dbos.send_message(destination_id text, message json, topic text DEFAULT NULL::text, message_id text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    v_topic TEXT := COALESCE(topic, '__null__topic__');
    v_message_id TEXT := COALESCE(message_id, gen_random_uuid()::TEXT);
BEGIN
    INSERT INTO "dbos".notifications (
        destination_uuid, topic, message, message_uuid, serialization
    ) VALUES (
        destination_id, v_topic, message, v_message_id, 'portable_json'
    )
    ON CONFLICT (message_uuid) DO NOTHING;
    UPDATE "dbos".workflow_status
    -- Status is tested in SET, not WHERE, so the planner cannot scan idx_workflow_status_suspended.
    SET delay_until_epoch_ms = CASE WHEN status = 'SUSPENDED' THEN 0 ELSE delay_until_epoch_ms END
    WHERE workflow_uuid = destination_id
        AND suspend_key = v_topic;
EXCEPTION
    WHEN foreign_key_violation THEN
        RAISE EXCEPTION 'DBOS non-existent workflow'
            USING DETAIL = format('Destination workflow %s does not exist', destination_id),
                ERRCODE = 'foreign_key_violation';
END;
$$;
CREATE TABLE dbos.application_versions (
    version_id text NOT NULL,
    version_name text NOT NULL,
    version_timestamp bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    created_at bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    application_name text
);
CREATE TABLE dbos.dbos_migrations (
    version bigint NOT NULL
);
CREATE TABLE dbos.durable_object_state (
    application_name text NOT NULL,
    object_name text NOT NULL,
    object_id text NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    serialization text,
    updated_at bigint DEFAULT ((EXTRACT(epoch FROM clock_timestamp()) * 1000.0))::bigint NOT NULL
);
CREATE TABLE dbos.event_dispatch_kv (
    service_name text NOT NULL,
    workflow_fn_name text NOT NULL,
    key text NOT NULL,
    value text,
    update_seq numeric(38,0),
    update_time numeric(38,15)
);
CREATE TABLE dbos.external_objects (
    object_key text NOT NULL,
    store_id text NOT NULL,
    workflow_uuid text NOT NULL,
    created_at bigint NOT NULL
);
CREATE TABLE dbos.notifications (
    message_uuid text DEFAULT gen_random_uuid() NOT NULL,
    destination_uuid text NOT NULL,
    topic text,
    message text NOT NULL,
    created_at_epoch_ms bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    serialization text,
    consumed boolean DEFAULT false NOT NULL,
    consumed_by_function_id integer
);
CREATE TABLE dbos.operation_outputs (
    workflow_uuid text NOT NULL,
    function_id integer NOT NULL,
    function_name text DEFAULT ''::text NOT NULL,
    output text,
    error text,
    child_workflow_id text,
    started_at_epoch_ms bigint,
    completed_at_epoch_ms bigint,
    serialization text,
    application_name text,
    retention_timestamp bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL
);
CREATE TABLE dbos.queues (
    queue_id text DEFAULT (gen_random_uuid())::text NOT NULL,
    name text NOT NULL,
    concurrency integer,
    worker_concurrency integer,
    rate_limit_max integer,
    rate_limit_period_sec double precision,
    priority_enabled boolean DEFAULT false NOT NULL,
    partition_queue boolean DEFAULT false NOT NULL,
    polling_interval_sec double precision DEFAULT 1.0 NOT NULL,
    created_at bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    updated_at bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    application_name text,
    partition_concurrency integer,
    partition_worker_concurrency integer,
    partition_rate_limit_max integer,
    partition_rate_limit_period_sec double precision
);
CREATE TABLE dbos.streams (
    workflow_uuid text NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    "offset" integer NOT NULL,
    function_id integer DEFAULT 0 NOT NULL,
    serialization text
);
CREATE TABLE dbos.workflow_events (
    workflow_uuid text NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    serialization text
);
CREATE TABLE dbos.workflow_events_history (
    workflow_uuid text NOT NULL,
    function_id integer NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    serialization text
);
CREATE TABLE dbos.workflow_input (
    workflow_uuid text NOT NULL,
    inputs text,
    retention_timestamp bigint DEFAULT ((EXTRACT(epoch FROM clock_timestamp()) * 1000.0))::bigint NOT NULL
);
CREATE TABLE dbos.workflow_output (
    workflow_uuid text NOT NULL,
    output text,
    error text,
    retention_timestamp bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL
);
CREATE TABLE dbos.workflow_schedules (
    schedule_id text NOT NULL,
    schedule_name text NOT NULL,
    workflow_name text NOT NULL,
    workflow_class_name text,
    schedule text NOT NULL,
    status text DEFAULT 'ACTIVE'::text NOT NULL,
    context text NOT NULL,
    last_fired_at text,
    automatic_backfill boolean DEFAULT false NOT NULL,
    cron_timezone text,
    queue_name text,
    application_name text,
    object_name text,
    object_id text,
    queue_partition_key text
);
CREATE TABLE dbos.workflow_status (
    workflow_uuid text NOT NULL,
    status text,
    name text,
    authenticated_user text,
    assumed_role text,
    authenticated_roles text,
    request text,
    output text,
    error text,
    executor_id text,
    created_at bigint DEFAULT ((EXTRACT(epoch FROM clock_timestamp()) * 1000.0))::bigint NOT NULL,
    updated_at bigint DEFAULT ((EXTRACT(epoch FROM clock_timestamp()) * 1000.0))::bigint NOT NULL,
    application_version text,
    application_id text,
    class_name character varying(255) DEFAULT NULL::character varying,
    config_name character varying(255) DEFAULT NULL::character varying,
    recovery_attempts bigint DEFAULT 0,
    queue_name text,
    workflow_timeout_ms bigint,
    workflow_deadline_epoch_ms bigint,
    inputs text,
    started_at_epoch_ms bigint,
    deduplication_id text,
    priority integer DEFAULT 0 NOT NULL,
    queue_partition_key text,
    forked_from text,
    owner_xid text,
    parent_workflow_id text,
    serialization text,
    delay_until_epoch_ms bigint,
    was_forked_from boolean DEFAULT false NOT NULL,
    rate_limited boolean DEFAULT false NOT NULL,
    completed_at bigint,
    attributes jsonb,
    schedule_name text,
    debounce_deadline_epoch_ms bigint,
    is_debounced boolean DEFAULT false NOT NULL,
    application_name text,
    creator_xid text,
    suspend_key text,
    archive_pending boolean,
    result_waiter_ids text[],
    object_name text,
    object_id text
);
CREATE TABLE public.checkpoint_blobs (
    thread_id text NOT NULL,
    checkpoint_ns text DEFAULT ''::text NOT NULL,
    channel text NOT NULL,
    version text NOT NULL,
    type text NOT NULL,
    blob bytea
);
CREATE TABLE public.checkpoint_migrations (
    v integer NOT NULL
);
CREATE TABLE public.checkpoint_writes (
    thread_id text NOT NULL,
    checkpoint_ns text DEFAULT ''::text NOT NULL,
    checkpoint_id text NOT NULL,
    task_id text NOT NULL,
    idx integer NOT NULL,
    channel text NOT NULL,
    type text,
    blob bytea NOT NULL,
    task_path text DEFAULT ''::text NOT NULL
);
CREATE TABLE public.checkpoints (
    thread_id text NOT NULL,
    checkpoint_ns text DEFAULT ''::text NOT NULL,
    checkpoint_id text NOT NULL,
    parent_checkpoint_id text,
    type text,
    checkpoint jsonb NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL
);
CREATE TABLE public.report_format (
    version integer NOT NULL
);
CREATE SEQUENCE public.report_format_version_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.report_format_version_seq OWNED BY public.report_format.version;
CREATE TABLE public.report_jobs (
    job text NOT NULL,
    tenant text NOT NULL,
    date date NOT NULL,
    status text NOT NULL,
    step text,
    tokens integer NOT NULL,
    error text,
    action json,
    decision json,
    thread text,
    leg integer NOT NULL,
    attempt integer NOT NULL,
    outages integer NOT NULL,
    updated_at bigint NOT NULL
);
CREATE TABLE public.report_outbox (
    job text NOT NULL,
    tenant text NOT NULL,
    date date NOT NULL,
    message text NOT NULL,
    sent_at bigint NOT NULL,
    webhook text NOT NULL
);
CREATE TABLE public.report_workers (
    worker text NOT NULL,
    seen_at bigint NOT NULL
);
ALTER TABLE ONLY public.report_format ALTER COLUMN version SET DEFAULT nextval('public.report_format_version_seq'::regclass);
INSERT INTO dbos.application_versions VALUES ('a595be37-291d-478d-bfbe-db43bb93bafa', '1', 1798891974614, 1798891974614, 'daily-report');
INSERT INTO dbos.dbos_migrations VALUES (142);
INSERT INTO dbos.operation_outputs VALUES ('acme-2026-03-14:1', 1, 'working.<locals>.work', 'null', NULL, NULL, 1798891974764, 1798891975023, 'portable_json', 'daily-report', 1798891975026);
INSERT INTO dbos.queues VALUES ('d5e32674-436f-49b8-8a64-1784cdf19994', 'drafts', 8, NULL, NULL, NULL, true, false, 0.1, 1798891974589, 1798891974587, 'daily-report', NULL, NULL, NULL, NULL);
INSERT INTO dbos.queues VALUES ('d1c693f5-78ea-48d4-905e-334f57910a39', 'sends', NULL, 16, NULL, NULL, true, false, 0.5, 1798891974597, 1798891979822, 'daily-report', NULL, NULL, NULL, NULL);
INSERT INTO dbos.queues VALUES ('071d8fec-8612-4624-ae72-8df31f3ddb7f', 'ticks', NULL, NULL, NULL, NULL, true, false, 1, 1798891974603, 1798891979828, 'daily-report', NULL, NULL, NULL, NULL);
INSERT INTO dbos.workflow_input VALUES ('acme-2026-03-14:1', '{"namedArgs":{},"positionalArgs":["acme-2026-03-14",1]}', 1798891971477);
INSERT INTO dbos.workflow_input VALUES ('acme-2026-03-13:1', '{"namedArgs":{},"positionalArgs":["acme-2026-03-13",1]}', 1798891976684);
INSERT INTO dbos.workflow_input VALUES ('acme-2026-03-15:1', '{"namedArgs":{},"positionalArgs":["acme-2026-03-15",1]}', 1798891980183);
INSERT INTO dbos.workflow_output VALUES ('acme-2026-03-14:1', 'null', NULL, 1798891975032);
INSERT INTO dbos.workflow_status VALUES ('acme-2026-03-14:1', 'SUCCESS', 'run_leg', NULL, NULL, NULL, NULL, NULL, NULL, '10322ef35b21', 1798891971476, 1798891975032, '1', NULL, NULL, NULL, 1, 'drafts', NULL, NULL, NULL, 1798891974746, NULL, 0, NULL, NULL, NULL, NULL, 'portable_json', NULL, false, false, 1798891975032, 'null', NULL, NULL, false, 'daily-report', '74eaee36-7711-4b58-a2a6-9b71b44d405a', NULL, NULL, NULL, NULL, NULL);
INSERT INTO dbos.workflow_status VALUES ('acme-2026-03-13:1', 'PENDING', 'run_leg', NULL, NULL, NULL, NULL, NULL, NULL, '7c5345365705', 1798891976683, 1798891979965, '1', NULL, NULL, NULL, 1, 'drafts', NULL, NULL, NULL, 1798891979965, NULL, 0, NULL, NULL, '99ccff2a-b399-4fb7-951b-0804f29bb7c3', NULL, 'portable_json', NULL, false, false, NULL, 'null', NULL, NULL, false, 'daily-report', 'fd3a2f29-df52-4bc0-a0fd-203afc759415', NULL, NULL, NULL, NULL, NULL);
INSERT INTO dbos.workflow_status VALUES ('acme-2026-03-15:1', 'ENQUEUED', 'run_leg', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798891980183, 1798891980183, '1', NULL, NULL, NULL, 0, 'drafts', NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 'portable_json', NULL, false, false, NULL, 'null', NULL, NULL, false, 'daily-report', '5d035b2f-1adb-4062-b0c1-f3c8c665fde3', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.checkpoint_blobs VALUES ('acme-2026-03-14', '', '__start__', '00000000000000000000000000000001.0.6687409777317879', 'msgpack', '\x81a86d6573736167657391c7d10594bd6c616e67636861696e5f636f72652e6d657373616765732e68756d616eac48756d616e4d65737361676586a7636f6e74656e74d926577269746520616e642073656e6420746865206461696c792073616c6573207265706f72742eb16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a568756d616ea46e616d65c0a26964d92433393861383135362d656133622d343333312d623565312d666539353966666336643436b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO public.checkpoint_blobs VALUES ('acme-2026-03-14', '', 'call_budget', '00000000000000000000000000000004.0.8073968560229934', 'msgpack', '\x83a372756ed9203964386332326334613135333433323638386334326132393461346436633737a56c696d697432a563616c6c7380');
INSERT INTO public.checkpoint_blobs VALUES ('acme-2026-03-14', '', 'request', '00000000000000000000000000000005.0.8433039596803102', 'msgpack', '\x82a26964af61636d652d323032362d30332d3134a462696c6c80');
INSERT INTO public.checkpoint_blobs VALUES ('acme-2026-03-14', '', 'call_budget', '00000000000000000000000000000008.0.8350516662970932', 'msgpack', '\x83a372756ed9203964386332326334613135333433323638386334326132393461346436633737a56c696d697432a563616c6c7381a8363831663331383201');
INSERT INTO public.checkpoint_blobs VALUES ('acme-2026-03-14', '', 'request', '00000000000000000000000000000008.0.8350516662970932', 'msgpack', '\x82a26964af61636d652d323032362d30332d3134a462696c6c81d92636666539326461632f6d61696e2f7072696d6172792f73637269707465642d7072696d61727984a56167656e74a46d61696ea4726f6c65a77072696d617279a56d6f64656cb073637269707465642d7072696d617279a6636f756e747387a563616c6c7301a5696e707574cd017ca66f757470757404ac696e737472756374696f6e7348ac746f6f6c5f736368656d6173cd0129a7686973746f72790bac746f6f6c5f726573756c747300');
INSERT INTO public.checkpoint_blobs VALUES ('acme-2026-03-14', '', '__pregel_tasks', '00000000000000000000000000000009.0.8965023466673481', 'msgpack', '\x91c7580193af6c616e6767726170682e7479706573a453656e6492a5746f6f6c739184a46e616d65a96765745f73616c6573a46172677380a26964b163616c6c5f6c776a7267756570666f6a6aa474797065a9746f6f6c5f63616c6c');
INSERT INTO public.checkpoint_blobs VALUES ('acme-2026-03-14', '', '__pregel_tasks', '00000000000000000000000000000010.0.6211857070936742', 'msgpack', '\x90');
INSERT INTO public.checkpoint_blobs VALUES ('acme-2026-03-14', '', 'call_budget', '00000000000000000000000000000011.0.024016345707589037', 'msgpack', '\x83a372756ed9203964386332326334613135333433323638386334326132393461346436633737a56c696d697432a563616c6c7381a8363831663331383202');
INSERT INTO public.checkpoint_blobs VALUES ('acme-2026-03-14', '', 'request', '00000000000000000000000000000011.0.024016345707589037', 'msgpack', '\x82a26964af61636d652d323032362d30332d3134a462696c6c81d92636666539326461632f6d61696e2f7072696d6172792f73637269707465642d7072696d61727984a56167656e74a46d61696ea4726f6c65a77072696d617279a56d6f64656cb073637269707465642d7072696d617279a6636f756e747387a563616c6c7302a5696e707574cd042aa66f757470757433ac696e737472756374696f6e73cc90ac746f6f6c5f736368656d6173cd0256a7686973746f727933ac746f6f6c5f726573756c7473cd0111');
INSERT INTO public.checkpoint_blobs VALUES ('acme-2026-03-14', '', '__pregel_tasks', '00000000000000000000000000000012.0.4750014766065698', 'msgpack', '\x91c7b00193af6c616e6767726170682e7479706573a453656e6492a5746f6f6c739184a46e616d65ab73656e645f7265706f7274a46172677381a56272696566d94e5b73637269707465645d2061636d652c20323032362d30332d31343a2073616c65732038342c3232362e38342c2067726f777468202b382e3638252c20746172676574206f66203225206d65742ea26964b163616c6c5f6265616e72786b63776f7870a474797065a9746f6f6c5f63616c6c');
INSERT INTO public.checkpoint_blobs VALUES ('acme-2026-03-13', '', '__start__', '00000000000000000000000000000001.0.4634249007765374', 'msgpack', '\x81a86d6573736167657391c7d10594bd6c616e67636861696e5f636f72652e6d657373616765732e68756d616eac48756d616e4d65737361676586a7636f6e74656e74d926577269746520616e642073656e6420746865206461696c792073616c6573207265706f72742eb16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a568756d616ea46e616d65c0a26964d92432373537326332662d376231632d343562642d623631662d653963643233623461663133b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO public.checkpoint_blobs VALUES ('acme-2026-03-13', '', 'call_budget', '00000000000000000000000000000004.0.5295182090903946', 'msgpack', '\x83a372756ed9206235356166393130633431313437616461303137366563653439343036623534a56c696d697432a563616c6c7380');
INSERT INTO public.checkpoint_blobs VALUES ('acme-2026-03-13', '', 'request', '00000000000000000000000000000005.0.2697896366959255', 'msgpack', '\x82a26964af61636d652d323032362d30332d3133a462696c6c80');
INSERT INTO public.checkpoint_blobs VALUES ('acme-2026-03-13', '', 'call_budget', '00000000000000000000000000000008.0.7385068003865604', 'msgpack', '\x83a372756ed9206235356166393130633431313437616461303137366563653439343036623534a56c696d697432a563616c6c7381a8336164623063336201');
INSERT INTO public.checkpoint_blobs VALUES ('acme-2026-03-13', '', 'request', '00000000000000000000000000000008.0.7385068003865604', 'msgpack', '\x82a26964af61636d652d323032362d30332d3133a462696c6c81d92634613130383265622f6d61696e2f7072696d6172792f73637269707465642d7072696d61727984a56167656e74a46d61696ea4726f6c65a77072696d617279a56d6f64656cb073637269707465642d7072696d617279a6636f756e747387a563616c6c7301a5696e707574cd017ca66f757470757404ac696e737472756374696f6e7348ac746f6f6c5f736368656d6173cd0129a7686973746f72790bac746f6f6c5f726573756c747300');
INSERT INTO public.checkpoint_blobs VALUES ('acme-2026-03-13', '', '__pregel_tasks', '00000000000000000000000000000009.0.16416661595537696', 'msgpack', '\x91c7580193af6c616e6767726170682e7479706573a453656e6492a5746f6f6c739184a46e616d65a96765745f73616c6573a46172677380a26964b163616c6c5f6b7a7767776c766a62717866a474797065a9746f6f6c5f63616c6c');
INSERT INTO public.checkpoint_blobs VALUES ('acme-2026-03-13', '', '__pregel_tasks', '00000000000000000000000000000010.0.0654215745491995', 'msgpack', '\x90');
INSERT INTO public.checkpoint_migrations VALUES (0);
INSERT INTO public.checkpoint_migrations VALUES (1);
INSERT INTO public.checkpoint_migrations VALUES (2);
INSERT INTO public.checkpoint_migrations VALUES (3);
INSERT INTO public.checkpoint_migrations VALUES (4);
INSERT INTO public.checkpoint_migrations VALUES (5);
INSERT INTO public.checkpoint_migrations VALUES (6);
INSERT INTO public.checkpoint_migrations VALUES (7);
INSERT INTO public.checkpoint_migrations VALUES (8);
INSERT INTO public.checkpoint_migrations VALUES (9);
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-14', '', '1f206a5d-6f7c-6003-bfff-f36088288b12', '584b8a63-f00b-2e30-1af6-359af831d682', 0, 'messages', 'msgpack', '\x91c7d10594bd6c616e67636861696e5f636f72652e6d657373616765732e68756d616eac48756d616e4d65737361676586a7636f6e74656e74d926577269746520616e642073656e6420746865206461696c792073616c6573207265706f72742eb16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a568756d616ea46e616d65c0a26964d92433393861383135362d656133622d343333312d623565312d666539353966666336643436b36d6f64656c5f76616c69646174655f6a736f6e', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-14', '', '1f206a5d-6f7c-6003-bfff-f36088288b12', '584b8a63-f00b-2e30-1af6-359af831d682', 1, 'branch:to:PatchToolCallsMiddleware.before_agent', 'null', '\x', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-14', '', '1f206a5d-6f83-672b-8000-eeb5a8e0e2af', 'f267ecbf-db83-e85e-1956-3bac6a4ecf05', 0, 'branch:to:CallBudget.before_agent', 'null', '\x', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-14', '', '1f206a5d-6f9f-66df-8001-2b3d5f0362af', 'a898e9b3-a338-8f1c-e8b1-be3ecb7bfa28', 0, 'call_budget', 'msgpack', '\x83a372756ed9203964386332326334613135333433323638386334326132393461346436633737a56c696d697432a563616c6c7380', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-14', '', '1f206a5d-6f9f-66df-8001-2b3d5f0362af', 'a898e9b3-a338-8f1c-e8b1-be3ecb7bfa28', 1, 'branch:to:SaveRequest.before_agent', 'null', '\x', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-14', '', '1f206a5d-6fac-6e1d-8002-ebbabb762740', '9792d165-7b39-941c-5026-360447f1cba5', 0, 'request', 'msgpack', '\x82a26964af61636d652d323032362d30332d3134a462696c6c80', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-14', '', '1f206a5d-6fac-6e1d-8002-ebbabb762740', '9792d165-7b39-941c-5026-360447f1cba5', 1, 'branch:to:RunLimits.before_agent', 'null', '\x', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-14', '', '1f206a5d-6fb2-6394-8003-b18cfb1d253c', 'd79a6264-7d80-4530-2244-2e93820d1cbd', 0, 'seconds_used', 'msgpack', '\xcb0000000000000000', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-14', '', '1f206a5d-6fb2-6394-8003-b18cfb1d253c', 'd79a6264-7d80-4530-2244-2e93820d1cbd', 1, 'branch:to:OnDemandTools.before_agent', 'null', '\x', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-14', '', '1f206a5d-6fb7-6c4a-8004-a83cd535f4b8', '82a2a1ba-3d2a-49be-f2f4-ca646370e89d', 0, 'branch:to:model', 'null', '\x', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-14', '', '1f206a5d-6fbd-6b73-8005-bf0f7cfe6c5f', '6ebbeeb6-e66a-ef45-1600-0b8f104e7e2c', 0, 'messages', 'msgpack', '\x91c8019a0594ba6c616e67636861696e5f636f72652e6d657373616765732e6169a941494d65737361676589a7636f6e74656e74a0b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746183ad66696e6973685f726561736f6eaa746f6f6c5f63616c6c73aa6d6f64656c5f6e616d65b073637269707465642d7072696d617279ae6d6f64656c5f70726f7669646572b16f70656e61692d636f6d70617469626c65a474797065a26169a46e616d65c0a26964d92e6c635f72756e2d2d30316132643635312d333061322d373139362d393863632d3330376630353533346161652d30aa746f6f6c5f63616c6c739184a46e616d65a96765745f73616c6573a46172677380a26964b163616c6c5f6c776a7267756570666f6a6aa474797065a9746f6f6c5f63616c6cb2696e76616c69645f746f6f6c5f63616c6c7390ae75736167655f6d6574616461746183ac696e7075745f746f6b656e73cd017cad6f75747075745f746f6b656e7304ac746f74616c5f746f6b656e73cd0180b36d6f64656c5f76616c69646174655f6a736f6e', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-14', '', '1f206a5d-6fbd-6b73-8005-bf0f7cfe6c5f', '6ebbeeb6-e66a-ef45-1600-0b8f104e7e2c', 1, 'request', 'msgpack', '\x82a26964af61636d652d323032362d30332d3134a462696c6c81d92636666539326461632f6d61696e2f7072696d6172792f73637269707465642d7072696d61727984a56167656e74a46d61696ea4726f6c65a77072696d617279a56d6f64656cb073637269707465642d7072696d617279a6636f756e747387a563616c6c7301a5696e707574cd017ca66f757470757404ac696e737472756374696f6e7348ac746f6f6c5f736368656d6173cd0129a7686973746f72790bac746f6f6c5f726573756c747300', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-14', '', '1f206a5d-6fbd-6b73-8005-bf0f7cfe6c5f', '6ebbeeb6-e66a-ef45-1600-0b8f104e7e2c', 2, 'call_budget', 'msgpack', '\x83a372756ed9203964386332326334613135333433323638386334326132393461346436633737a56c696d697432a563616c6c7381a8363831663331383201', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-14', '', '1f206a5d-6fbd-6b73-8005-bf0f7cfe6c5f', '6ebbeeb6-e66a-ef45-1600-0b8f104e7e2c', 3, 'branch:to:ApprovalGate.after_model', 'null', '\x', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-14', '', '1f206a5d-70a3-6f6f-8006-b7049e307c2e', '4d7acef4-e10d-771b-92b3-8697ded4c292', 0, '__pregel_tasks', 'msgpack', '\xc7580193af6c616e6767726170682e7479706573a453656e6492a5746f6f6c739184a46e616d65a96765745f73616c6573a46172677380a26964b163616c6c5f6c776a7267756570666f6a6aa474797065a9746f6f6c5f63616c6c', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-14', '', '1f206a5d-70b2-6f53-8007-e7353533026a', 'd7afd9ff-8223-c5cd-a765-2c262f643e26', 0, 'messages', 'msgpack', '\x91c8030f0594bc6c616e67636861696e5f636f72652e6d657373616765732e746f6f6cab546f6f6c4d65737361676589a7636f6e74656e74da02227b2274656e616e74223a202261636d65222c2022646179223a2022323032362d30332d3134222c2022746172676574223a20223225222c202273616c6573223a202238342c3232362e3834222c20226461795f6265666f7265223a202237372c3530302e3932222c202267726f777468223a20222b382e363825222c202276657264696374223a20226d6574222c2022726567696f6e73223a207b224e6f727468223a207b2273616c6573223a202231342c3135342e3335222c20226461795f6265666f7265223a202231332c3733342e3037222c202267726f777468223a20222b332e303625222c202276657264696374223a20226d6574227d2c202257657374223a207b2273616c6573223a202231382c3839342e3737222c20226461795f6265666f7265223a202231382c3336382e3434222c202267726f777468223a20222b322e383725222c202276657264696374223a20226d6574227d2c2022536f757468223a207b2273616c6573223a202233302c3136372e3838222c20226461795f6265666f7265223a202232392c3332302e3338222c202267726f777468223a20222b322e383925222c202276657264696374223a20226d6574227d2c202245617374223a207b2273616c6573223a202232312c3030392e3834222c20226461795f6265666f7265223a202231362c3037382e3033222c202267726f777468223a20222b33302e363725222c202276657264696374223a20226d6574227d7d7db16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a4746f6f6ca46e616d65a96765745f73616c6573a26964d9276c635f65323631373034652d636231302d346466322d623365632d326562356363653835396232ac746f6f6c5f63616c6c5f6964b163616c6c5f6c776a7267756570666f6a6aa86172746966616374c0a6737461747573a773756363657373b36d6f64656c5f76616c69646174655f6a736f6e', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-14', '', '1f206a5d-70b2-6f53-8007-e7353533026a', 'd7afd9ff-8223-c5cd-a765-2c262f643e26', 1, 'branch:to:model', 'null', '\x', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-14', '', '1f206a5d-7174-66d4-8008-fb5a53e02e48', '9f82ed4f-576e-faf2-dbfb-182e7f719867', 0, 'messages', 'msgpack', '\x91c801f20594ba6c616e67636861696e5f636f72652e6d657373616765732e6169a941494d65737361676589a7636f6e74656e74a0b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746183ad66696e6973685f726561736f6eaa746f6f6c5f63616c6c73aa6d6f64656c5f6e616d65b073637269707465642d7072696d617279ae6d6f64656c5f70726f7669646572b16f70656e61692d636f6d70617469626c65a474797065a26169a46e616d65c0a26964d92e6c635f72756e2d2d30316132643635312d333135332d373035362d626435312d3630303531386664376437632d30aa746f6f6c5f63616c6c739184a46e616d65ab73656e645f7265706f7274a46172677381a56272696566d94e5b73637269707465645d2061636d652c20323032362d30332d31343a2073616c65732038342c3232362e38342c2067726f777468202b382e3638252c20746172676574206f66203225206d65742ea26964b163616c6c5f6265616e72786b63776f7870a474797065a9746f6f6c5f63616c6cb2696e76616c69645f746f6f6c5f63616c6c7390ae75736167655f6d6574616461746183ac696e7075745f746f6b656e73cd02aead6f75747075745f746f6b656e732fac746f74616c5f746f6b656e73cd02ddb36d6f64656c5f76616c69646174655f6a736f6e', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-14', '', '1f206a5d-7174-66d4-8008-fb5a53e02e48', '9f82ed4f-576e-faf2-dbfb-182e7f719867', 1, 'request', 'msgpack', '\x82a26964af61636d652d323032362d30332d3134a462696c6c81d92636666539326461632f6d61696e2f7072696d6172792f73637269707465642d7072696d61727984a56167656e74a46d61696ea4726f6c65a77072696d617279a56d6f64656cb073637269707465642d7072696d617279a6636f756e747387a563616c6c7302a5696e707574cd042aa66f757470757433ac696e737472756374696f6e73cc90ac746f6f6c5f736368656d6173cd0256a7686973746f727933ac746f6f6c5f726573756c7473cd0111', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-14', '', '1f206a5d-7174-66d4-8008-fb5a53e02e48', '9f82ed4f-576e-faf2-dbfb-182e7f719867', 2, 'call_budget', 'msgpack', '\x83a372756ed9203964386332326334613135333433323638386334326132393461346436633737a56c696d697432a563616c6c7381a8363831663331383202', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-14', '', '1f206a5d-7174-66d4-8008-fb5a53e02e48', '9f82ed4f-576e-faf2-dbfb-182e7f719867', 3, 'branch:to:ApprovalGate.after_model', 'null', '\x', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-14', '', '1f206a5d-718d-6f66-8009-77c1871045d5', '8597d035-856b-2e71-b261-befe01620e9f', 0, '__pregel_tasks', 'msgpack', '\xc7b00193af6c616e6767726170682e7479706573a453656e6492a5746f6f6c739184a46e616d65ab73656e645f7265706f7274a46172677381a56272696566d94e5b73637269707465645d2061636d652c20323032362d30332d31343a2073616c65732038342c3232362e38342c2067726f777468202b382e3638252c20746172676574206f66203225206d65742ea26964b163616c6c5f6265616e72786b63776f7870a474797065a9746f6f6c5f63616c6c', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-14', '', '1f206a5d-7198-6939-800a-893c85ff7cfd', 'f1539ed9-1f5c-d7f2-d28f-0b4f3e634b4c', -3, '__interrupt__', 'msgpack', '\x91c803cd0293af6c616e6767726170682e7479706573a9496e7465727275707483a576616c756585a474797065ad746f6f6c5f617070726f76616cac746f6f6c5f63616c6c5f6964b163616c6c5f6265616e72786b63776f7870a46e616d65ab73656e645f7265706f7274a46172677381a56272696566d94e5b73637269707465645d2061636d652c20323032362d30332d31343a2073616c65732038342c3232362e38342c2067726f777468202b382e3638252c20746172676574206f66203225206d65742eab6465736372697074696f6ed995546f6f6c20657865637574696f6e20726571756972657320617070726f76616c0a0a546f6f6c3a2073656e645f7265706f72740a417267733a207b276272696566273a20275b73637269707465645d2061636d652c20323032362d30332d31343a2073616c65732038342c3232362e38342c2067726f777468202b382e3638252c20746172676574206f66203225206d65742e277da26964d9203337333137373338376664636361646235636637396234363237623862326339af726573706f6e73655f736368656d6183a5246465667382af417070726f76654465636973696f6e85ab6465736372697074696f6ed92a526573706f6e7365207768656e20612068756d616e20617070726f7665732074686520616374696f6e2eaa70726f7065727469657381a47479706583a5636f6e7374a7617070726f7665a57469746c65a454797065a474797065a6737472696e67a8726571756972656491a474797065a57469746c65af417070726f76654465636973696f6ea474797065a66f626a656374ae52656a6563744465636973696f6e85ab6465736372697074696f6ed929526573706f6e7365207768656e20612068756d616e2072656a656374732074686520616374696f6e2eaa70726f7065727469657382a47479706583a5636f6e7374a672656a656374a57469746c65a454797065a474797065a6737472696e67a76d65737361676582a57469746c65a74d657373616765a474797065a6737472696e67a8726571756972656491a474797065a57469746c65ae52656a6563744465636973696f6ea474797065a66f626a656374ad6469736372696d696e61746f7282a76d617070696e6782a7617070726f7665b7232f24646566732f417070726f76654465636973696f6ea672656a656374b6232f24646566732f52656a6563744465636973696f6eac70726f70657274794e616d65a474797065a56f6e654f669281a424726566b7232f24646566732f417070726f76654465636973696f6e81a424726566b6232f24646566732f52656a6563744465636973696f6e', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-13', '', '1f206a5d-a145-6bbd-bfff-807d7f9673e4', '962a3b5b-35eb-5ad3-e012-eb3969d6ed34', 0, 'messages', 'msgpack', '\x91c7d10594bd6c616e67636861696e5f636f72652e6d657373616765732e68756d616eac48756d616e4d65737361676586a7636f6e74656e74d926577269746520616e642073656e6420746865206461696c792073616c6573207265706f72742eb16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a568756d616ea46e616d65c0a26964d92432373537326332662d376231632d343562642d623631662d653963643233623461663133b36d6f64656c5f76616c69646174655f6a736f6e', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-13', '', '1f206a5d-a145-6bbd-bfff-807d7f9673e4', '962a3b5b-35eb-5ad3-e012-eb3969d6ed34', 1, 'branch:to:PatchToolCallsMiddleware.before_agent', 'null', '\x', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-13', '', '1f206a5d-a152-6cbe-8000-5f9809b46560', '37b2e6ac-1207-8732-2a75-647dd33d6559', 0, 'branch:to:CallBudget.before_agent', 'null', '\x', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-13', '', '1f206a5d-a160-674d-8001-17a263d3d991', '9365b9ca-e47f-ad88-1e5f-5f2e3a2027d8', 0, 'call_budget', 'msgpack', '\x83a372756ed9206235356166393130633431313437616461303137366563653439343036623534a56c696d697432a563616c6c7380', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-13', '', '1f206a5d-a160-674d-8001-17a263d3d991', '9365b9ca-e47f-ad88-1e5f-5f2e3a2027d8', 1, 'branch:to:SaveRequest.before_agent', 'null', '\x', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-13', '', '1f206a5d-a16b-624c-8002-7c7c54065426', 'cfebe153-5062-c5f8-3ac0-d3bfaa7dfe38', 0, 'request', 'msgpack', '\x82a26964af61636d652d323032362d30332d3133a462696c6c80', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-13', '', '1f206a5d-a16b-624c-8002-7c7c54065426', 'cfebe153-5062-c5f8-3ac0-d3bfaa7dfe38', 1, 'branch:to:RunLimits.before_agent', 'null', '\x', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-13', '', '1f206a5d-a171-695d-8003-59b56adb65ca', '05d0f46a-056f-1994-6d9c-de951a574e60', 0, 'seconds_used', 'msgpack', '\xcb0000000000000000', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-13', '', '1f206a5d-a171-695d-8003-59b56adb65ca', '05d0f46a-056f-1994-6d9c-de951a574e60', 1, 'branch:to:OnDemandTools.before_agent', 'null', '\x', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-13', '', '1f206a5d-a178-6aa8-8004-8a4406562872', '1a3691f3-5c95-5697-4711-c04d7385b33a', 0, 'branch:to:model', 'null', '\x', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-13', '', '1f206a5d-a17e-60be-8005-436e145c664e', '2dc02ca7-466e-2b6b-7ba7-96a9d495fbf0', 0, 'messages', 'msgpack', '\x91c8019a0594ba6c616e67636861696e5f636f72652e6d657373616765732e6169a941494d65737361676589a7636f6e74656e74a0b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746183ad66696e6973685f726561736f6eaa746f6f6c5f63616c6c73aa6d6f64656c5f6e616d65b073637269707465642d7072696d617279ae6d6f64656c5f70726f7669646572b16f70656e61692d636f6d70617469626c65a474797065a26169a46e616d65c0a26964d92e6c635f72756e2d2d30316132643635312d343530332d373664632d386132622d3338316366323830623964662d30aa746f6f6c5f63616c6c739184a46e616d65a96765745f73616c6573a46172677380a26964b163616c6c5f6b7a7767776c766a62717866a474797065a9746f6f6c5f63616c6cb2696e76616c69645f746f6f6c5f63616c6c7390ae75736167655f6d6574616461746183ac696e7075745f746f6b656e73cd017cad6f75747075745f746f6b656e7304ac746f74616c5f746f6b656e73cd0180b36d6f64656c5f76616c69646174655f6a736f6e', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-13', '', '1f206a5d-a17e-60be-8005-436e145c664e', '2dc02ca7-466e-2b6b-7ba7-96a9d495fbf0', 1, 'request', 'msgpack', '\x82a26964af61636d652d323032362d30332d3133a462696c6c81d92634613130383265622f6d61696e2f7072696d6172792f73637269707465642d7072696d61727984a56167656e74a46d61696ea4726f6c65a77072696d617279a56d6f64656cb073637269707465642d7072696d617279a6636f756e747387a563616c6c7301a5696e707574cd017ca66f757470757404ac696e737472756374696f6e7348ac746f6f6c5f736368656d6173cd0129a7686973746f72790bac746f6f6c5f726573756c747300', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-13', '', '1f206a5d-a17e-60be-8005-436e145c664e', '2dc02ca7-466e-2b6b-7ba7-96a9d495fbf0', 2, 'call_budget', 'msgpack', '\x83a372756ed9206235356166393130633431313437616461303137366563653439343036623534a56c696d697432a563616c6c7381a8336164623063336201', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-13', '', '1f206a5d-a17e-60be-8005-436e145c664e', '2dc02ca7-466e-2b6b-7ba7-96a9d495fbf0', 3, 'branch:to:ApprovalGate.after_model', 'null', '\x', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-13', '', '1f206a5d-a274-6a90-8006-6b256bcf05bf', 'd7849888-3216-1bce-efa3-46aea738af97', 0, '__pregel_tasks', 'msgpack', '\xc7580193af6c616e6767726170682e7479706573a453656e6492a5746f6f6c739184a46e616d65a96765745f73616c6573a46172677380a26964b163616c6c5f6b7a7767776c766a62717866a474797065a9746f6f6c5f63616c6c', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-13', '', '1f206a5d-a286-6cea-8007-7f4f9d92f087', '486d16d1-a679-3811-b2d8-7d085be635da', 0, 'messages', 'msgpack', '\x91c803150594bc6c616e67636861696e5f636f72652e6d657373616765732e746f6f6cab546f6f6c4d65737361676589a7636f6e74656e74da02287b2274656e616e74223a202261636d65222c2022646179223a2022323032362d30332d3133222c2022746172676574223a20223225222c202273616c6573223a202237372c3530302e3932222c20226461795f6265666f7265223a202237392c3339392e3030222c202267726f777468223a20222d322e333925222c202276657264696374223a20226d6973736564222c2022726567696f6e73223a207b2245617374223a207b2273616c6573223a202231362c3037382e3033222c20226461795f6265666f7265223a202231392c3739362e3835222c202267726f777468223a20222d31382e373825222c202276657264696374223a20226d6973736564227d2c20224e6f727468223a207b2273616c6573223a202231332c3733342e3037222c20226461795f6265666f7265223a202231332c3333342e3035222c202267726f777468223a20222b332e303025222c202276657264696374223a20226d6574227d2c202257657374223a207b2273616c6573223a202231382c3336382e3434222c20226461795f6265666f7265223a202231372c3832302e3533222c202267726f777468223a20222b332e303725222c202276657264696374223a20226d6574227d2c2022536f757468223a207b2273616c6573223a202232392c3332302e3338222c20226461795f6265666f7265223a202232382c3434372e3537222c202267726f777468223a20222b332e303725222c202276657264696374223a20226d6574227d7d7db16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a4746f6f6ca46e616d65a96765745f73616c6573a26964d9276c635f65643539653230342d393966622d343139312d396266302d356464393237303236306462ac746f6f6c5f63616c6c5f6964b163616c6c5f6b7a7767776c766a62717866a86172746966616374c0a6737461747573a773756363657373b36d6f64656c5f76616c69646174655f6a736f6e', '');
INSERT INTO public.checkpoint_writes VALUES ('acme-2026-03-13', '', '1f206a5d-a286-6cea-8007-7f4f9d92f087', '486d16d1-a679-3811-b2d8-7d085be635da', 1, 'branch:to:model', 'null', '\x', '');
INSERT INTO public.checkpoints VALUES ('acme-2026-03-14', '', '1f206a5d-6f7c-6003-bfff-f36088288b12', NULL, NULL, '{"v": 4, "id": "1f206a5d-6f7c-6003-bfff-f36088288b12", "ts": "2027-01-02T12:12:54.783779+00:00", "versions_seen": {"__input__": {}}, "channel_values": {}, "channel_versions": {"__start__": "00000000000000000000000000000001.0.6687409777317879"}, "updated_channels": ["__start__"]}', '{"step": -1, "source": "input", "parents": {}, "request_id": "acme-2026-03-14", "token_ceiling": 200000, "ls_integration": "deepagents", "counters_since_delta_snapshot": {"files": [0, 1], "messages": [0, 1]}}');
INSERT INTO public.checkpoints VALUES ('acme-2026-03-14', '', '1f206a5d-6f83-672b-8000-eeb5a8e0e2af', '1f206a5d-6f7c-6003-bfff-f36088288b12', NULL, '{"v": 4, "id": "1f206a5d-6f83-672b-8000-eeb5a8e0e2af", "ts": "2027-01-02T12:12:54.786827+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.6687409777317879"}}, "channel_values": {"seconds_used": 0.0034997200000361772, "branch:to:PatchToolCallsMiddleware.before_agent": null}, "channel_versions": {"messages": "00000000000000000000000000000002.0.04301934798445417", "__start__": "00000000000000000000000000000002.0.04301934798445417", "seconds_used": "00000000000000000000000000000002.0.04301934798445417", "branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000002.0.04301934798445417"}, "updated_channels": ["branch:to:PatchToolCallsMiddleware.before_agent", "messages", "seconds_used"]}', '{"step": 0, "source": "loop", "parents": {}, "request_id": "acme-2026-03-14", "token_ceiling": 200000, "ls_integration": "deepagents", "counters_since_delta_snapshot": {"files": [0, 2], "messages": [1, 2]}}');
INSERT INTO public.checkpoints VALUES ('acme-2026-03-14', '', '1f206a5d-6f9f-66df-8001-2b3d5f0362af', '1f206a5d-6f83-672b-8000-eeb5a8e0e2af', NULL, '{"v": 4, "id": "1f206a5d-6f9f-66df-8001-2b3d5f0362af", "ts": "2027-01-02T12:12:54.798287+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.6687409777317879"}, "PatchToolCallsMiddleware.before_agent": {"branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000002.0.04301934798445417"}}, "channel_values": {"seconds_used": 0.01496072100053425, "branch:to:CallBudget.before_agent": null}, "channel_versions": {"messages": "00000000000000000000000000000002.0.04301934798445417", "__start__": "00000000000000000000000000000002.0.04301934798445417", "seconds_used": "00000000000000000000000000000003.0.6247789983885256", "branch:to:CallBudget.before_agent": "00000000000000000000000000000003.0.6247789983885256", "branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000003.0.6247789983885256"}, "updated_channels": ["branch:to:CallBudget.before_agent", "seconds_used"]}', '{"step": 1, "source": "loop", "parents": {}, "request_id": "acme-2026-03-14", "token_ceiling": 200000, "ls_integration": "deepagents", "counters_since_delta_snapshot": {"files": [0, 3], "messages": [1, 3]}}');
INSERT INTO public.checkpoints VALUES ('acme-2026-03-14', '', '1f206a5d-6fac-6e1d-8002-ebbabb762740', '1f206a5d-6f9f-66df-8001-2b3d5f0362af', NULL, '{"v": 4, "id": "1f206a5d-6fac-6e1d-8002-ebbabb762740", "ts": "2027-01-02T12:12:54.803800+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.6687409777317879"}, "CallBudget.before_agent": {"branch:to:CallBudget.before_agent": "00000000000000000000000000000003.0.6247789983885256"}, "PatchToolCallsMiddleware.before_agent": {"branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000002.0.04301934798445417"}}, "channel_values": {"seconds_used": 0.0204720300007466, "branch:to:SaveRequest.before_agent": null}, "channel_versions": {"messages": "00000000000000000000000000000002.0.04301934798445417", "__start__": "00000000000000000000000000000002.0.04301934798445417", "call_budget": "00000000000000000000000000000004.0.8073968560229934", "seconds_used": "00000000000000000000000000000004.0.8073968560229934", "branch:to:CallBudget.before_agent": "00000000000000000000000000000004.0.8073968560229934", "branch:to:SaveRequest.before_agent": "00000000000000000000000000000004.0.8073968560229934", "branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000003.0.6247789983885256"}, "updated_channels": ["branch:to:SaveRequest.before_agent", "call_budget", "seconds_used"]}', '{"step": 2, "source": "loop", "parents": {}, "request_id": "acme-2026-03-14", "token_ceiling": 200000, "ls_integration": "deepagents", "counters_since_delta_snapshot": {"files": [0, 4], "messages": [1, 4]}}');
INSERT INTO public.checkpoints VALUES ('acme-2026-03-14', '', '1f206a5d-6fb2-6394-8003-b18cfb1d253c', '1f206a5d-6fac-6e1d-8002-ebbabb762740', NULL, '{"v": 4, "id": "1f206a5d-6fb2-6394-8003-b18cfb1d253c", "ts": "2027-01-02T12:12:54.805988+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.6687409777317879"}, "CallBudget.before_agent": {"branch:to:CallBudget.before_agent": "00000000000000000000000000000003.0.6247789983885256"}, "SaveRequest.before_agent": {"branch:to:SaveRequest.before_agent": "00000000000000000000000000000004.0.8073968560229934"}, "PatchToolCallsMiddleware.before_agent": {"branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000002.0.04301934798445417"}}, "channel_values": {"seconds_used": 0.022659981001197593, "branch:to:RunLimits.before_agent": null}, "channel_versions": {"request": "00000000000000000000000000000005.0.8433039596803102", "messages": "00000000000000000000000000000002.0.04301934798445417", "__start__": "00000000000000000000000000000002.0.04301934798445417", "call_budget": "00000000000000000000000000000004.0.8073968560229934", "seconds_used": "00000000000000000000000000000005.0.8433039596803102", "branch:to:RunLimits.before_agent": "00000000000000000000000000000005.0.8433039596803102", "branch:to:CallBudget.before_agent": "00000000000000000000000000000004.0.8073968560229934", "branch:to:SaveRequest.before_agent": "00000000000000000000000000000005.0.8433039596803102", "branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000003.0.6247789983885256"}, "updated_channels": ["branch:to:RunLimits.before_agent", "request", "seconds_used"]}', '{"step": 3, "source": "loop", "parents": {}, "request_id": "acme-2026-03-14", "token_ceiling": 200000, "ls_integration": "deepagents", "counters_since_delta_snapshot": {"files": [0, 5], "messages": [1, 5]}}');
INSERT INTO public.checkpoints VALUES ('acme-2026-03-14', '', '1f206a5d-6fb7-6c4a-8004-a83cd535f4b8', '1f206a5d-6fb2-6394-8003-b18cfb1d253c', NULL, '{"v": 4, "id": "1f206a5d-6fb7-6c4a-8004-a83cd535f4b8", "ts": "2027-01-02T12:12:54.808259+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.6687409777317879"}, "RunLimits.before_agent": {"branch:to:RunLimits.before_agent": "00000000000000000000000000000005.0.8433039596803102"}, "CallBudget.before_agent": {"branch:to:CallBudget.before_agent": "00000000000000000000000000000003.0.6247789983885256"}, "SaveRequest.before_agent": {"branch:to:SaveRequest.before_agent": "00000000000000000000000000000004.0.8073968560229934"}, "PatchToolCallsMiddleware.before_agent": {"branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000002.0.04301934798445417"}}, "channel_values": {"seconds_used": 0.0000578479994146619, "branch:to:OnDemandTools.before_agent": null}, "channel_versions": {"request": "00000000000000000000000000000005.0.8433039596803102", "messages": "00000000000000000000000000000002.0.04301934798445417", "__start__": "00000000000000000000000000000002.0.04301934798445417", "call_budget": "00000000000000000000000000000004.0.8073968560229934", "seconds_used": "00000000000000000000000000000006.0.3417355663202182", "branch:to:RunLimits.before_agent": "00000000000000000000000000000006.0.3417355663202182", "branch:to:CallBudget.before_agent": "00000000000000000000000000000004.0.8073968560229934", "branch:to:SaveRequest.before_agent": "00000000000000000000000000000005.0.8433039596803102", "branch:to:OnDemandTools.before_agent": "00000000000000000000000000000006.0.3417355663202182", "branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000003.0.6247789983885256"}, "updated_channels": ["branch:to:OnDemandTools.before_agent", "seconds_used"]}', '{"step": 4, "source": "loop", "parents": {}, "request_id": "acme-2026-03-14", "token_ceiling": 200000, "ls_integration": "deepagents", "counters_since_delta_snapshot": {"files": [0, 6], "messages": [1, 6]}}');
INSERT INTO public.checkpoints VALUES ('acme-2026-03-14', '', '1f206a5d-6fbd-6b73-8005-bf0f7cfe6c5f', '1f206a5d-6fb7-6c4a-8004-a83cd535f4b8', NULL, '{"v": 4, "id": "1f206a5d-6fbd-6b73-8005-bf0f7cfe6c5f", "ts": "2027-01-02T12:12:54.810696+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.6687409777317879"}, "RunLimits.before_agent": {"branch:to:RunLimits.before_agent": "00000000000000000000000000000005.0.8433039596803102"}, "CallBudget.before_agent": {"branch:to:CallBudget.before_agent": "00000000000000000000000000000003.0.6247789983885256"}, "SaveRequest.before_agent": {"branch:to:SaveRequest.before_agent": "00000000000000000000000000000004.0.8073968560229934"}, "OnDemandTools.before_agent": {"branch:to:OnDemandTools.before_agent": "00000000000000000000000000000006.0.3417355663202182"}, "PatchToolCallsMiddleware.before_agent": {"branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000002.0.04301934798445417"}}, "channel_values": {"seconds_used": 0.002494626000043354, "branch:to:model": null}, "channel_versions": {"request": "00000000000000000000000000000005.0.8433039596803102", "messages": "00000000000000000000000000000002.0.04301934798445417", "__start__": "00000000000000000000000000000002.0.04301934798445417", "call_budget": "00000000000000000000000000000004.0.8073968560229934", "seconds_used": "00000000000000000000000000000007.0.039031970716657205", "branch:to:model": "00000000000000000000000000000007.0.039031970716657205", "branch:to:RunLimits.before_agent": "00000000000000000000000000000006.0.3417355663202182", "branch:to:CallBudget.before_agent": "00000000000000000000000000000004.0.8073968560229934", "branch:to:SaveRequest.before_agent": "00000000000000000000000000000005.0.8433039596803102", "branch:to:OnDemandTools.before_agent": "00000000000000000000000000000007.0.039031970716657205", "branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000003.0.6247789983885256"}, "updated_channels": ["branch:to:model", "seconds_used"]}', '{"step": 5, "source": "loop", "parents": {}, "request_id": "acme-2026-03-14", "token_ceiling": 200000, "ls_integration": "deepagents", "counters_since_delta_snapshot": {"files": [0, 7], "messages": [1, 7]}}');
INSERT INTO public.checkpoints VALUES ('acme-2026-03-14', '', '1f206a5d-70a3-6f6f-8006-b7049e307c2e', '1f206a5d-6fbd-6b73-8005-bf0f7cfe6c5f', NULL, '{"v": 4, "id": "1f206a5d-70a3-6f6f-8006-b7049e307c2e", "ts": "2027-01-02T12:12:54.904999+00:00", "versions_seen": {"model": {"branch:to:model": "00000000000000000000000000000007.0.039031970716657205"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.6687409777317879"}, "RunLimits.before_agent": {"branch:to:RunLimits.before_agent": "00000000000000000000000000000005.0.8433039596803102"}, "CallBudget.before_agent": {"branch:to:CallBudget.before_agent": "00000000000000000000000000000003.0.6247789983885256"}, "SaveRequest.before_agent": {"branch:to:SaveRequest.before_agent": "00000000000000000000000000000004.0.8073968560229934"}, "OnDemandTools.before_agent": {"branch:to:OnDemandTools.before_agent": "00000000000000000000000000000006.0.3417355663202182"}, "PatchToolCallsMiddleware.before_agent": {"branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000002.0.04301934798445417"}}, "channel_values": {"seconds_used": 0.09680165099962323, "branch:to:ApprovalGate.after_model": null}, "channel_versions": {"request": "00000000000000000000000000000008.0.8350516662970932", "messages": "00000000000000000000000000000008.0.8350516662970932", "__start__": "00000000000000000000000000000002.0.04301934798445417", "call_budget": "00000000000000000000000000000008.0.8350516662970932", "seconds_used": "00000000000000000000000000000008.0.8350516662970932", "branch:to:model": "00000000000000000000000000000008.0.8350516662970932", "branch:to:RunLimits.before_agent": "00000000000000000000000000000006.0.3417355663202182", "branch:to:CallBudget.before_agent": "00000000000000000000000000000004.0.8073968560229934", "branch:to:ApprovalGate.after_model": "00000000000000000000000000000008.0.8350516662970932", "branch:to:SaveRequest.before_agent": "00000000000000000000000000000005.0.8433039596803102", "branch:to:OnDemandTools.before_agent": "00000000000000000000000000000007.0.039031970716657205", "branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000003.0.6247789983885256"}, "updated_channels": ["branch:to:ApprovalGate.after_model", "call_budget", "messages", "request", "seconds_used"]}', '{"step": 6, "source": "loop", "parents": {}, "request_id": "acme-2026-03-14", "token_ceiling": 200000, "ls_integration": "deepagents", "counters_since_delta_snapshot": {"files": [0, 8], "messages": [2, 8]}}');
INSERT INTO public.checkpoints VALUES ('acme-2026-03-14', '', '1f206a5d-70b2-6f53-8007-e7353533026a', '1f206a5d-70a3-6f6f-8006-b7049e307c2e', NULL, '{"v": 4, "id": "1f206a5d-70b2-6f53-8007-e7353533026a", "ts": "2027-01-02T12:12:54.911142+00:00", "versions_seen": {"model": {"branch:to:model": "00000000000000000000000000000007.0.039031970716657205"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.6687409777317879"}, "RunLimits.before_agent": {"branch:to:RunLimits.before_agent": "00000000000000000000000000000005.0.8433039596803102"}, "CallBudget.before_agent": {"branch:to:CallBudget.before_agent": "00000000000000000000000000000003.0.6247789983885256"}, "ApprovalGate.after_model": {"branch:to:ApprovalGate.after_model": "00000000000000000000000000000008.0.8350516662970932"}, "SaveRequest.before_agent": {"branch:to:SaveRequest.before_agent": "00000000000000000000000000000004.0.8073968560229934"}, "OnDemandTools.before_agent": {"branch:to:OnDemandTools.before_agent": "00000000000000000000000000000006.0.3417355663202182"}, "PatchToolCallsMiddleware.before_agent": {"branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000002.0.04301934798445417"}}, "channel_values": {"seconds_used": 0.10294388299917046}, "channel_versions": {"request": "00000000000000000000000000000008.0.8350516662970932", "messages": "00000000000000000000000000000008.0.8350516662970932", "__start__": "00000000000000000000000000000002.0.04301934798445417", "call_budget": "00000000000000000000000000000008.0.8350516662970932", "seconds_used": "00000000000000000000000000000009.0.8965023466673481", "__pregel_tasks": "00000000000000000000000000000009.0.8965023466673481", "branch:to:model": "00000000000000000000000000000008.0.8350516662970932", "branch:to:RunLimits.before_agent": "00000000000000000000000000000006.0.3417355663202182", "branch:to:CallBudget.before_agent": "00000000000000000000000000000004.0.8073968560229934", "branch:to:ApprovalGate.after_model": "00000000000000000000000000000009.0.8965023466673481", "branch:to:SaveRequest.before_agent": "00000000000000000000000000000005.0.8433039596803102", "branch:to:OnDemandTools.before_agent": "00000000000000000000000000000007.0.039031970716657205", "branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000003.0.6247789983885256"}, "updated_channels": ["__pregel_tasks", "seconds_used"]}', '{"step": 7, "source": "loop", "parents": {}, "request_id": "acme-2026-03-14", "token_ceiling": 200000, "ls_integration": "deepagents", "counters_since_delta_snapshot": {"files": [0, 9], "messages": [2, 9]}}');
INSERT INTO public.checkpoints VALUES ('acme-2026-03-14', '', '1f206a5d-7174-66d4-8008-fb5a53e02e48', '1f206a5d-70b2-6f53-8007-e7353533026a', NULL, '{"v": 4, "id": "1f206a5d-7174-66d4-8008-fb5a53e02e48", "ts": "2027-01-02T12:12:54.990384+00:00", "versions_seen": {"model": {"branch:to:model": "00000000000000000000000000000007.0.039031970716657205"}, "tools": {}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.6687409777317879"}, "RunLimits.before_agent": {"branch:to:RunLimits.before_agent": "00000000000000000000000000000005.0.8433039596803102"}, "CallBudget.before_agent": {"branch:to:CallBudget.before_agent": "00000000000000000000000000000003.0.6247789983885256"}, "ApprovalGate.after_model": {"branch:to:ApprovalGate.after_model": "00000000000000000000000000000008.0.8350516662970932"}, "SaveRequest.before_agent": {"branch:to:SaveRequest.before_agent": "00000000000000000000000000000004.0.8073968560229934"}, "OnDemandTools.before_agent": {"branch:to:OnDemandTools.before_agent": "00000000000000000000000000000006.0.3417355663202182"}, "PatchToolCallsMiddleware.before_agent": {"branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000002.0.04301934798445417"}}, "channel_values": {"seconds_used": 0.1821877369984577, "branch:to:model": null}, "channel_versions": {"request": "00000000000000000000000000000008.0.8350516662970932", "messages": "00000000000000000000000000000010.0.6211857070936742", "__start__": "00000000000000000000000000000002.0.04301934798445417", "call_budget": "00000000000000000000000000000008.0.8350516662970932", "seconds_used": "00000000000000000000000000000010.0.6211857070936742", "__pregel_tasks": "00000000000000000000000000000010.0.6211857070936742", "branch:to:model": "00000000000000000000000000000010.0.6211857070936742", "branch:to:RunLimits.before_agent": "00000000000000000000000000000006.0.3417355663202182", "branch:to:CallBudget.before_agent": "00000000000000000000000000000004.0.8073968560229934", "branch:to:ApprovalGate.after_model": "00000000000000000000000000000009.0.8965023466673481", "branch:to:SaveRequest.before_agent": "00000000000000000000000000000005.0.8433039596803102", "branch:to:OnDemandTools.before_agent": "00000000000000000000000000000007.0.039031970716657205", "branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000003.0.6247789983885256"}, "updated_channels": ["branch:to:model", "messages", "seconds_used"]}', '{"step": 8, "source": "loop", "parents": {}, "request_id": "acme-2026-03-14", "token_ceiling": 200000, "ls_integration": "deepagents", "counters_since_delta_snapshot": {"files": [0, 10], "messages": [3, 10]}}');
INSERT INTO public.checkpoints VALUES ('acme-2026-03-14', '', '1f206a5d-718d-6f66-8009-77c1871045d5', '1f206a5d-7174-66d4-8008-fb5a53e02e48', NULL, '{"v": 4, "id": "1f206a5d-718d-6f66-8009-77c1871045d5", "ts": "2027-01-02T12:12:55.000845+00:00", "versions_seen": {"model": {"branch:to:model": "00000000000000000000000000000010.0.6211857070936742"}, "tools": {}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.6687409777317879"}, "RunLimits.before_agent": {"branch:to:RunLimits.before_agent": "00000000000000000000000000000005.0.8433039596803102"}, "CallBudget.before_agent": {"branch:to:CallBudget.before_agent": "00000000000000000000000000000003.0.6247789983885256"}, "ApprovalGate.after_model": {"branch:to:ApprovalGate.after_model": "00000000000000000000000000000008.0.8350516662970932"}, "SaveRequest.before_agent": {"branch:to:SaveRequest.before_agent": "00000000000000000000000000000004.0.8073968560229934"}, "OnDemandTools.before_agent": {"branch:to:OnDemandTools.before_agent": "00000000000000000000000000000006.0.3417355663202182"}, "PatchToolCallsMiddleware.before_agent": {"branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000002.0.04301934798445417"}}, "channel_values": {"seconds_used": 0.19264871399900585, "branch:to:ApprovalGate.after_model": null}, "channel_versions": {"request": "00000000000000000000000000000011.0.024016345707589037", "messages": "00000000000000000000000000000011.0.024016345707589037", "__start__": "00000000000000000000000000000002.0.04301934798445417", "call_budget": "00000000000000000000000000000011.0.024016345707589037", "seconds_used": "00000000000000000000000000000011.0.024016345707589037", "__pregel_tasks": "00000000000000000000000000000010.0.6211857070936742", "branch:to:model": "00000000000000000000000000000011.0.024016345707589037", "branch:to:RunLimits.before_agent": "00000000000000000000000000000006.0.3417355663202182", "branch:to:CallBudget.before_agent": "00000000000000000000000000000004.0.8073968560229934", "branch:to:ApprovalGate.after_model": "00000000000000000000000000000011.0.024016345707589037", "branch:to:SaveRequest.before_agent": "00000000000000000000000000000005.0.8433039596803102", "branch:to:OnDemandTools.before_agent": "00000000000000000000000000000007.0.039031970716657205", "branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000003.0.6247789983885256"}, "updated_channels": ["branch:to:ApprovalGate.after_model", "call_budget", "messages", "request", "seconds_used"]}', '{"step": 9, "source": "loop", "parents": {}, "request_id": "acme-2026-03-14", "token_ceiling": 200000, "ls_integration": "deepagents", "counters_since_delta_snapshot": {"files": [0, 11], "messages": [4, 11]}}');
INSERT INTO public.checkpoints VALUES ('acme-2026-03-14', '', '1f206a5d-7198-6939-800a-893c85ff7cfd', '1f206a5d-718d-6f66-8009-77c1871045d5', NULL, '{"v": 4, "id": "1f206a5d-7198-6939-800a-893c85ff7cfd", "ts": "2027-01-02T12:12:55.005196+00:00", "versions_seen": {"model": {"branch:to:model": "00000000000000000000000000000010.0.6211857070936742"}, "tools": {}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.6687409777317879"}, "RunLimits.before_agent": {"branch:to:RunLimits.before_agent": "00000000000000000000000000000005.0.8433039596803102"}, "CallBudget.before_agent": {"branch:to:CallBudget.before_agent": "00000000000000000000000000000003.0.6247789983885256"}, "ApprovalGate.after_model": {"branch:to:ApprovalGate.after_model": "00000000000000000000000000000011.0.024016345707589037"}, "SaveRequest.before_agent": {"branch:to:SaveRequest.before_agent": "00000000000000000000000000000004.0.8073968560229934"}, "OnDemandTools.before_agent": {"branch:to:OnDemandTools.before_agent": "00000000000000000000000000000006.0.3417355663202182"}, "PatchToolCallsMiddleware.before_agent": {"branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000002.0.04301934798445417"}}, "channel_values": {"seconds_used": 0.19699639200007368}, "channel_versions": {"request": "00000000000000000000000000000011.0.024016345707589037", "messages": "00000000000000000000000000000011.0.024016345707589037", "__start__": "00000000000000000000000000000002.0.04301934798445417", "call_budget": "00000000000000000000000000000011.0.024016345707589037", "seconds_used": "00000000000000000000000000000012.0.4750014766065698", "__pregel_tasks": "00000000000000000000000000000012.0.4750014766065698", "branch:to:model": "00000000000000000000000000000011.0.024016345707589037", "branch:to:RunLimits.before_agent": "00000000000000000000000000000006.0.3417355663202182", "branch:to:CallBudget.before_agent": "00000000000000000000000000000004.0.8073968560229934", "branch:to:ApprovalGate.after_model": "00000000000000000000000000000012.0.4750014766065698", "branch:to:SaveRequest.before_agent": "00000000000000000000000000000005.0.8433039596803102", "branch:to:OnDemandTools.before_agent": "00000000000000000000000000000007.0.039031970716657205", "branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000003.0.6247789983885256"}, "updated_channels": ["__pregel_tasks", "seconds_used"]}', '{"step": 10, "source": "loop", "parents": {}, "request_id": "acme-2026-03-14", "token_ceiling": 200000, "ls_integration": "deepagents", "counters_since_delta_snapshot": {"files": [0, 12], "messages": [4, 12]}}');
INSERT INTO public.checkpoints VALUES ('acme-2026-03-13', '', '1f206a5d-a145-6bbd-bfff-807d7f9673e4', NULL, NULL, '{"v": 4, "id": "1f206a5d-a145-6bbd-bfff-807d7f9673e4", "ts": "2027-01-02T12:13:00.004430+00:00", "versions_seen": {"__input__": {}}, "channel_values": {}, "channel_versions": {"__start__": "00000000000000000000000000000001.0.4634249007765374"}, "updated_channels": ["__start__"]}', '{"step": -1, "source": "input", "parents": {}, "request_id": "acme-2026-03-13", "token_ceiling": 200000, "ls_integration": "deepagents", "counters_since_delta_snapshot": {"files": [0, 1], "messages": [0, 1]}}');
INSERT INTO public.checkpoints VALUES ('acme-2026-03-13', '', '1f206a5d-a152-6cbe-8000-5f9809b46560', '1f206a5d-a145-6bbd-bfff-807d7f9673e4', NULL, '{"v": 4, "id": "1f206a5d-a152-6cbe-8000-5f9809b46560", "ts": "2027-01-02T12:13:00.009778+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.4634249007765374"}}, "channel_values": {"seconds_used": 0.005804648999401252, "branch:to:PatchToolCallsMiddleware.before_agent": null}, "channel_versions": {"messages": "00000000000000000000000000000002.0.812804176927087", "__start__": "00000000000000000000000000000002.0.812804176927087", "seconds_used": "00000000000000000000000000000002.0.812804176927087", "branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000002.0.812804176927087"}, "updated_channels": ["branch:to:PatchToolCallsMiddleware.before_agent", "messages", "seconds_used"]}', '{"step": 0, "source": "loop", "parents": {}, "request_id": "acme-2026-03-13", "token_ceiling": 200000, "ls_integration": "deepagents", "counters_since_delta_snapshot": {"files": [0, 2], "messages": [1, 2]}}');
INSERT INTO public.checkpoints VALUES ('acme-2026-03-13', '', '1f206a5d-a160-674d-8001-17a263d3d991', '1f206a5d-a152-6cbe-8000-5f9809b46560', NULL, '{"v": 4, "id": "1f206a5d-a160-674d-8001-17a263d3d991", "ts": "2027-01-02T12:13:00.015376+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.4634249007765374"}, "PatchToolCallsMiddleware.before_agent": {"branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000002.0.812804176927087"}}, "channel_values": {"seconds_used": 0.011399815999538987, "branch:to:CallBudget.before_agent": null}, "channel_versions": {"messages": "00000000000000000000000000000002.0.812804176927087", "__start__": "00000000000000000000000000000002.0.812804176927087", "seconds_used": "00000000000000000000000000000003.0.9055746745838057", "branch:to:CallBudget.before_agent": "00000000000000000000000000000003.0.9055746745838057", "branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000003.0.9055746745838057"}, "updated_channels": ["branch:to:CallBudget.before_agent", "seconds_used"]}', '{"step": 1, "source": "loop", "parents": {}, "request_id": "acme-2026-03-13", "token_ceiling": 200000, "ls_integration": "deepagents", "counters_since_delta_snapshot": {"files": [0, 3], "messages": [1, 3]}}');
INSERT INTO public.checkpoints VALUES ('acme-2026-03-13', '', '1f206a5d-a16b-624c-8002-7c7c54065426', '1f206a5d-a160-674d-8001-17a263d3d991', NULL, '{"v": 4, "id": "1f206a5d-a16b-624c-8002-7c7c54065426", "ts": "2027-01-02T12:13:00.019754+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.4634249007765374"}, "CallBudget.before_agent": {"branch:to:CallBudget.before_agent": "00000000000000000000000000000003.0.9055746745838057"}, "PatchToolCallsMiddleware.before_agent": {"branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000002.0.812804176927087"}}, "channel_values": {"seconds_used": 0.015777920998516493, "branch:to:SaveRequest.before_agent": null}, "channel_versions": {"messages": "00000000000000000000000000000002.0.812804176927087", "__start__": "00000000000000000000000000000002.0.812804176927087", "call_budget": "00000000000000000000000000000004.0.5295182090903946", "seconds_used": "00000000000000000000000000000004.0.5295182090903946", "branch:to:CallBudget.before_agent": "00000000000000000000000000000004.0.5295182090903946", "branch:to:SaveRequest.before_agent": "00000000000000000000000000000004.0.5295182090903946", "branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000003.0.9055746745838057"}, "updated_channels": ["branch:to:SaveRequest.before_agent", "call_budget", "seconds_used"]}', '{"step": 2, "source": "loop", "parents": {}, "request_id": "acme-2026-03-13", "token_ceiling": 200000, "ls_integration": "deepagents", "counters_since_delta_snapshot": {"files": [0, 4], "messages": [1, 4]}}');
INSERT INTO public.checkpoints VALUES ('acme-2026-03-13', '', '1f206a5d-a2a0-66bf-8008-ec2cdafc78d3', '1f206a5d-a286-6cea-8007-7f4f9d92f087', NULL, '{"v": 4, "id": "1f206a5d-a2a0-66bf-8008-ec2cdafc78d3", "ts": "2027-01-02T12:13:00.146432+00:00", "versions_seen": {"model": {"branch:to:model": "00000000000000000000000000000007.0.9271506333503893"}, "tools": {}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.4634249007765374"}, "RunLimits.before_agent": {"branch:to:RunLimits.before_agent": "00000000000000000000000000000005.0.2697896366959255"}, "CallBudget.before_agent": {"branch:to:CallBudget.before_agent": "00000000000000000000000000000003.0.9055746745838057"}, "ApprovalGate.after_model": {"branch:to:ApprovalGate.after_model": "00000000000000000000000000000008.0.7385068003865604"}, "SaveRequest.before_agent": {"branch:to:SaveRequest.before_agent": "00000000000000000000000000000004.0.5295182090903946"}, "OnDemandTools.before_agent": {"branch:to:OnDemandTools.before_agent": "00000000000000000000000000000006.0.3901859054733632"}, "PatchToolCallsMiddleware.before_agent": {"branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000002.0.812804176927087"}}, "channel_values": {"seconds_used": 0.12119699499999115, "branch:to:model": null}, "channel_versions": {"request": "00000000000000000000000000000008.0.7385068003865604", "messages": "00000000000000000000000000000010.0.0654215745491995", "__start__": "00000000000000000000000000000002.0.812804176927087", "call_budget": "00000000000000000000000000000008.0.7385068003865604", "seconds_used": "00000000000000000000000000000010.0.0654215745491995", "__pregel_tasks": "00000000000000000000000000000010.0.0654215745491995", "branch:to:model": "00000000000000000000000000000010.0.0654215745491995", "branch:to:RunLimits.before_agent": "00000000000000000000000000000006.0.3901859054733632", "branch:to:CallBudget.before_agent": "00000000000000000000000000000004.0.5295182090903946", "branch:to:ApprovalGate.after_model": "00000000000000000000000000000009.0.16416661595537696", "branch:to:SaveRequest.before_agent": "00000000000000000000000000000005.0.2697896366959255", "branch:to:OnDemandTools.before_agent": "00000000000000000000000000000007.0.9271506333503893", "branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000003.0.9055746745838057"}, "updated_channels": ["branch:to:model", "messages", "seconds_used"]}', '{"step": 8, "source": "loop", "parents": {}, "request_id": "acme-2026-03-13", "token_ceiling": 200000, "ls_integration": "deepagents", "counters_since_delta_snapshot": {"files": [0, 10], "messages": [3, 10]}}');
INSERT INTO public.checkpoints VALUES ('acme-2026-03-13', '', '1f206a5d-a171-695d-8003-59b56adb65ca', '1f206a5d-a16b-624c-8002-7c7c54065426', NULL, '{"v": 4, "id": "1f206a5d-a171-695d-8003-59b56adb65ca", "ts": "2027-01-02T12:13:00.022392+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.4634249007765374"}, "CallBudget.before_agent": {"branch:to:CallBudget.before_agent": "00000000000000000000000000000003.0.9055746745838057"}, "SaveRequest.before_agent": {"branch:to:SaveRequest.before_agent": "00000000000000000000000000000004.0.5295182090903946"}, "PatchToolCallsMiddleware.before_agent": {"branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000002.0.812804176927087"}}, "channel_values": {"seconds_used": 0.018416205999528756, "branch:to:RunLimits.before_agent": null}, "channel_versions": {"request": "00000000000000000000000000000005.0.2697896366959255", "messages": "00000000000000000000000000000002.0.812804176927087", "__start__": "00000000000000000000000000000002.0.812804176927087", "call_budget": "00000000000000000000000000000004.0.5295182090903946", "seconds_used": "00000000000000000000000000000005.0.2697896366959255", "branch:to:RunLimits.before_agent": "00000000000000000000000000000005.0.2697896366959255", "branch:to:CallBudget.before_agent": "00000000000000000000000000000004.0.5295182090903946", "branch:to:SaveRequest.before_agent": "00000000000000000000000000000005.0.2697896366959255", "branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000003.0.9055746745838057"}, "updated_channels": ["branch:to:RunLimits.before_agent", "request", "seconds_used"]}', '{"step": 3, "source": "loop", "parents": {}, "request_id": "acme-2026-03-13", "token_ceiling": 200000, "ls_integration": "deepagents", "counters_since_delta_snapshot": {"files": [0, 5], "messages": [1, 5]}}');
INSERT INTO public.checkpoints VALUES ('acme-2026-03-13', '', '1f206a5d-a178-6aa8-8004-8a4406562872', '1f206a5d-a171-695d-8003-59b56adb65ca', NULL, '{"v": 4, "id": "1f206a5d-a178-6aa8-8004-8a4406562872", "ts": "2027-01-02T12:13:00.025293+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.4634249007765374"}, "RunLimits.before_agent": {"branch:to:RunLimits.before_agent": "00000000000000000000000000000005.0.2697896366959255"}, "CallBudget.before_agent": {"branch:to:CallBudget.before_agent": "00000000000000000000000000000003.0.9055746745838057"}, "SaveRequest.before_agent": {"branch:to:SaveRequest.before_agent": "00000000000000000000000000000004.0.5295182090903946"}, "PatchToolCallsMiddleware.before_agent": {"branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000002.0.812804176927087"}}, "channel_values": {"seconds_used": 0.000056947001212392934, "branch:to:OnDemandTools.before_agent": null}, "channel_versions": {"request": "00000000000000000000000000000005.0.2697896366959255", "messages": "00000000000000000000000000000002.0.812804176927087", "__start__": "00000000000000000000000000000002.0.812804176927087", "call_budget": "00000000000000000000000000000004.0.5295182090903946", "seconds_used": "00000000000000000000000000000006.0.3901859054733632", "branch:to:RunLimits.before_agent": "00000000000000000000000000000006.0.3901859054733632", "branch:to:CallBudget.before_agent": "00000000000000000000000000000004.0.5295182090903946", "branch:to:SaveRequest.before_agent": "00000000000000000000000000000005.0.2697896366959255", "branch:to:OnDemandTools.before_agent": "00000000000000000000000000000006.0.3901859054733632", "branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000003.0.9055746745838057"}, "updated_channels": ["branch:to:OnDemandTools.before_agent", "seconds_used"]}', '{"step": 4, "source": "loop", "parents": {}, "request_id": "acme-2026-03-13", "token_ceiling": 200000, "ls_integration": "deepagents", "counters_since_delta_snapshot": {"files": [0, 6], "messages": [1, 6]}}');
INSERT INTO public.checkpoints VALUES ('acme-2026-03-13', '', '1f206a5d-a17e-60be-8005-436e145c664e', '1f206a5d-a178-6aa8-8004-8a4406562872', NULL, '{"v": 4, "id": "1f206a5d-a17e-60be-8005-436e145c664e", "ts": "2027-01-02T12:13:00.027489+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.4634249007765374"}, "RunLimits.before_agent": {"branch:to:RunLimits.before_agent": "00000000000000000000000000000005.0.2697896366959255"}, "CallBudget.before_agent": {"branch:to:CallBudget.before_agent": "00000000000000000000000000000003.0.9055746745838057"}, "SaveRequest.before_agent": {"branch:to:SaveRequest.before_agent": "00000000000000000000000000000004.0.5295182090903946"}, "OnDemandTools.before_agent": {"branch:to:OnDemandTools.before_agent": "00000000000000000000000000000006.0.3901859054733632"}, "PatchToolCallsMiddleware.before_agent": {"branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000002.0.812804176927087"}}, "channel_values": {"seconds_used": 0.0022584930011362303, "branch:to:model": null}, "channel_versions": {"request": "00000000000000000000000000000005.0.2697896366959255", "messages": "00000000000000000000000000000002.0.812804176927087", "__start__": "00000000000000000000000000000002.0.812804176927087", "call_budget": "00000000000000000000000000000004.0.5295182090903946", "seconds_used": "00000000000000000000000000000007.0.9271506333503893", "branch:to:model": "00000000000000000000000000000007.0.9271506333503893", "branch:to:RunLimits.before_agent": "00000000000000000000000000000006.0.3901859054733632", "branch:to:CallBudget.before_agent": "00000000000000000000000000000004.0.5295182090903946", "branch:to:SaveRequest.before_agent": "00000000000000000000000000000005.0.2697896366959255", "branch:to:OnDemandTools.before_agent": "00000000000000000000000000000007.0.9271506333503893", "branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000003.0.9055746745838057"}, "updated_channels": ["branch:to:model", "seconds_used"]}', '{"step": 5, "source": "loop", "parents": {}, "request_id": "acme-2026-03-13", "token_ceiling": 200000, "ls_integration": "deepagents", "counters_since_delta_snapshot": {"files": [0, 7], "messages": [1, 7]}}');
INSERT INTO public.checkpoints VALUES ('acme-2026-03-13', '', '1f206a5d-a274-6a90-8006-6b256bcf05bf', '1f206a5d-a17e-60be-8005-436e145c664e', NULL, '{"v": 4, "id": "1f206a5d-a274-6a90-8006-6b256bcf05bf", "ts": "2027-01-02T12:13:00.128506+00:00", "versions_seen": {"model": {"branch:to:model": "00000000000000000000000000000007.0.9271506333503893"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.4634249007765374"}, "RunLimits.before_agent": {"branch:to:RunLimits.before_agent": "00000000000000000000000000000005.0.2697896366959255"}, "CallBudget.before_agent": {"branch:to:CallBudget.before_agent": "00000000000000000000000000000003.0.9055746745838057"}, "SaveRequest.before_agent": {"branch:to:SaveRequest.before_agent": "00000000000000000000000000000004.0.5295182090903946"}, "OnDemandTools.before_agent": {"branch:to:OnDemandTools.before_agent": "00000000000000000000000000000006.0.3901859054733632"}, "PatchToolCallsMiddleware.before_agent": {"branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000002.0.812804176927087"}}, "channel_values": {"seconds_used": 0.10327256900018256, "branch:to:ApprovalGate.after_model": null}, "channel_versions": {"request": "00000000000000000000000000000008.0.7385068003865604", "messages": "00000000000000000000000000000008.0.7385068003865604", "__start__": "00000000000000000000000000000002.0.812804176927087", "call_budget": "00000000000000000000000000000008.0.7385068003865604", "seconds_used": "00000000000000000000000000000008.0.7385068003865604", "branch:to:model": "00000000000000000000000000000008.0.7385068003865604", "branch:to:RunLimits.before_agent": "00000000000000000000000000000006.0.3901859054733632", "branch:to:CallBudget.before_agent": "00000000000000000000000000000004.0.5295182090903946", "branch:to:ApprovalGate.after_model": "00000000000000000000000000000008.0.7385068003865604", "branch:to:SaveRequest.before_agent": "00000000000000000000000000000005.0.2697896366959255", "branch:to:OnDemandTools.before_agent": "00000000000000000000000000000007.0.9271506333503893", "branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000003.0.9055746745838057"}, "updated_channels": ["branch:to:ApprovalGate.after_model", "call_budget", "messages", "request", "seconds_used"]}', '{"step": 6, "source": "loop", "parents": {}, "request_id": "acme-2026-03-13", "token_ceiling": 200000, "ls_integration": "deepagents", "counters_since_delta_snapshot": {"files": [0, 8], "messages": [2, 8]}}');
INSERT INTO public.checkpoints VALUES ('acme-2026-03-13', '', '1f206a5d-a286-6cea-8007-7f4f9d92f087', '1f206a5d-a274-6a90-8006-6b256bcf05bf', NULL, '{"v": 4, "id": "1f206a5d-a286-6cea-8007-7f4f9d92f087", "ts": "2027-01-02T12:13:00.135918+00:00", "versions_seen": {"model": {"branch:to:model": "00000000000000000000000000000007.0.9271506333503893"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.0.4634249007765374"}, "RunLimits.before_agent": {"branch:to:RunLimits.before_agent": "00000000000000000000000000000005.0.2697896366959255"}, "CallBudget.before_agent": {"branch:to:CallBudget.before_agent": "00000000000000000000000000000003.0.9055746745838057"}, "ApprovalGate.after_model": {"branch:to:ApprovalGate.after_model": "00000000000000000000000000000008.0.7385068003865604"}, "SaveRequest.before_agent": {"branch:to:SaveRequest.before_agent": "00000000000000000000000000000004.0.5295182090903946"}, "OnDemandTools.before_agent": {"branch:to:OnDemandTools.before_agent": "00000000000000000000000000000006.0.3901859054733632"}, "PatchToolCallsMiddleware.before_agent": {"branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000002.0.812804176927087"}}, "channel_values": {"seconds_used": 0.11070493000079296}, "channel_versions": {"request": "00000000000000000000000000000008.0.7385068003865604", "messages": "00000000000000000000000000000008.0.7385068003865604", "__start__": "00000000000000000000000000000002.0.812804176927087", "call_budget": "00000000000000000000000000000008.0.7385068003865604", "seconds_used": "00000000000000000000000000000009.0.16416661595537696", "__pregel_tasks": "00000000000000000000000000000009.0.16416661595537696", "branch:to:model": "00000000000000000000000000000008.0.7385068003865604", "branch:to:RunLimits.before_agent": "00000000000000000000000000000006.0.3901859054733632", "branch:to:CallBudget.before_agent": "00000000000000000000000000000004.0.5295182090903946", "branch:to:ApprovalGate.after_model": "00000000000000000000000000000009.0.16416661595537696", "branch:to:SaveRequest.before_agent": "00000000000000000000000000000005.0.2697896366959255", "branch:to:OnDemandTools.before_agent": "00000000000000000000000000000007.0.9271506333503893", "branch:to:PatchToolCallsMiddleware.before_agent": "00000000000000000000000000000003.0.9055746745838057"}, "updated_channels": ["__pregel_tasks", "seconds_used"]}', '{"step": 7, "source": "loop", "parents": {}, "request_id": "acme-2026-03-13", "token_ceiling": 200000, "ls_integration": "deepagents", "counters_since_delta_snapshot": {"files": [0, 9], "messages": [2, 9]}}');
INSERT INTO public.report_format VALUES (1);
INSERT INTO public.report_jobs VALUES ('acme-2026-03-14', 'acme', '2026-03-14', 'waiting_approval', 'send_report', 1117, NULL, '{"id": "373177387fdccadb5cf79b4627b8b2c9", "tool": "send_report", "args": {"brief": "[scripted] acme, 2026-03-14: sales 84,226.84, growth +8.68%, target of 2% met."}}', 'null', 'acme-2026-03-14', 1, 1, 0, 1798891975);
INSERT INTO public.report_jobs VALUES ('acme-2026-03-13', 'acme', '2026-03-13', 'running', 'get_sales', 384, NULL, NULL, NULL, 'acme-2026-03-13', 1, 1, 0, 1798891980);
INSERT INTO public.report_jobs VALUES ('acme-2026-03-15', 'acme', '2026-03-15', 'queued', NULL, 0, NULL, NULL, NULL, 'acme-2026-03-15', 1, 0, 0, 1798891980);
INSERT INTO public.report_workers VALUES ('10322ef35b21', 1798891975);
INSERT INTO public.report_workers VALUES ('7c5345365705', 1798891980);
SELECT pg_catalog.setval('public.report_format_version_seq', 1, false);
ALTER TABLE ONLY dbos.application_versions
    ADD CONSTRAINT application_versions_pkey PRIMARY KEY (version_id);
ALTER TABLE ONLY dbos.application_versions
    ADD CONSTRAINT application_versions_version_name_key UNIQUE (version_name);
ALTER TABLE ONLY dbos.dbos_migrations
    ADD CONSTRAINT dbos_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY dbos.durable_object_state
    ADD CONSTRAINT durable_object_state_pkey PRIMARY KEY (application_name, object_name, object_id, key);
ALTER TABLE ONLY dbos.event_dispatch_kv
    ADD CONSTRAINT event_dispatch_kv_pkey PRIMARY KEY (service_name, workflow_fn_name, key);
ALTER TABLE ONLY dbos.external_objects
    ADD CONSTRAINT external_objects_pkey PRIMARY KEY (store_id, object_key);
ALTER TABLE ONLY dbos.notifications
    ADD CONSTRAINT notifications_pkey PRIMARY KEY (message_uuid);
ALTER TABLE ONLY dbos.operation_outputs
    ADD CONSTRAINT operation_outputs_pkey PRIMARY KEY (workflow_uuid, function_id);
ALTER TABLE ONLY dbos.queues
    ADD CONSTRAINT queues_name_key UNIQUE (name);
ALTER TABLE ONLY dbos.queues
    ADD CONSTRAINT queues_pkey PRIMARY KEY (queue_id);
ALTER TABLE ONLY dbos.streams
    ADD CONSTRAINT streams_pkey PRIMARY KEY (workflow_uuid, key, "offset");
ALTER TABLE ONLY dbos.workflow_events_history
    ADD CONSTRAINT workflow_events_history_pkey PRIMARY KEY (workflow_uuid, function_id, key);
ALTER TABLE ONLY dbos.workflow_events
    ADD CONSTRAINT workflow_events_pkey PRIMARY KEY (workflow_uuid, key);
ALTER TABLE ONLY dbos.workflow_input
    ADD CONSTRAINT workflow_input_pkey PRIMARY KEY (workflow_uuid);
ALTER TABLE ONLY dbos.workflow_output
    ADD CONSTRAINT workflow_output_pkey PRIMARY KEY (workflow_uuid);
ALTER TABLE ONLY dbos.workflow_schedules
    ADD CONSTRAINT workflow_schedules_pkey PRIMARY KEY (schedule_id);
ALTER TABLE ONLY dbos.workflow_schedules
    ADD CONSTRAINT workflow_schedules_schedule_name_key UNIQUE (schedule_name);
ALTER TABLE ONLY dbos.workflow_status
    ADD CONSTRAINT workflow_status_pkey PRIMARY KEY (workflow_uuid);
ALTER TABLE ONLY public.checkpoint_blobs
    ADD CONSTRAINT checkpoint_blobs_pkey PRIMARY KEY (thread_id, checkpoint_ns, channel, version);
ALTER TABLE ONLY public.checkpoint_migrations
    ADD CONSTRAINT checkpoint_migrations_pkey PRIMARY KEY (v);
ALTER TABLE ONLY public.checkpoint_writes
    ADD CONSTRAINT checkpoint_writes_pkey PRIMARY KEY (thread_id, checkpoint_ns, checkpoint_id, task_id, idx);
ALTER TABLE ONLY public.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (thread_id, checkpoint_ns, checkpoint_id);
ALTER TABLE ONLY public.report_format
    ADD CONSTRAINT report_format_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.report_jobs
    ADD CONSTRAINT report_jobs_pkey PRIMARY KEY (job);
ALTER TABLE ONLY public.report_outbox
    ADD CONSTRAINT report_outbox_pkey PRIMARY KEY (job);
ALTER TABLE ONLY public.report_workers
    ADD CONSTRAINT report_workers_pkey PRIMARY KEY (worker);
CREATE INDEX idx_application_versions_owner_timestamp ON dbos.application_versions USING btree (application_name, version_timestamp DESC);
CREATE INDEX idx_application_versions_timestamp ON dbos.application_versions USING btree (version_timestamp DESC);
CREATE INDEX idx_external_objects_store_created_at ON dbos.external_objects USING btree (store_id, created_at);
CREATE INDEX idx_operation_outputs_completed_at_function_name_v2 ON dbos.operation_outputs USING btree (completed_at_epoch_ms, function_name) INCLUDE (application_name);
CREATE INDEX idx_operation_outputs_retention ON dbos.operation_outputs USING btree (retention_timestamp);
CREATE INDEX idx_workflow_input_retention ON dbos.workflow_input USING btree (retention_timestamp);
CREATE INDEX idx_workflow_output_retention ON dbos.workflow_output USING btree (retention_timestamp);
CREATE INDEX idx_workflow_status_archive_pending ON dbos.workflow_status USING btree (application_name, completed_at, workflow_uuid) WHERE (archive_pending IS TRUE);
CREATE INDEX idx_workflow_status_attributes ON dbos.workflow_status USING gin (attributes) WHERE (attributes IS NOT NULL);
CREATE INDEX idx_workflow_status_completed_at ON dbos.workflow_status USING btree (completed_at) WHERE (completed_at IS NOT NULL);
CREATE INDEX idx_workflow_status_deadline_v2 ON dbos.workflow_status USING btree (workflow_deadline_epoch_ms) WHERE ((status = ANY (ARRAY['ENQUEUED'::text, 'PENDING'::text, 'DELAYED'::text, 'SUSPENDED'::text])) AND (workflow_deadline_epoch_ms IS NOT NULL));
CREATE INDEX idx_workflow_status_delayed ON dbos.workflow_status USING btree (delay_until_epoch_ms) WHERE (status = 'DELAYED'::text);
CREATE INDEX idx_workflow_status_failed ON dbos.workflow_status USING btree (status, created_at) WHERE (status = ANY (ARRAY['ERROR'::text, 'CANCELLED'::text, 'MAX_RECOVERY_ATTEMPTS_EXCEEDED'::text]));
CREATE INDEX idx_workflow_status_forked_from ON dbos.workflow_status USING btree (forked_from) WHERE (forked_from IS NOT NULL);
CREATE INDEX idx_workflow_status_in_flight_v2 ON dbos.workflow_status USING btree (queue_name, status, priority, created_at) INCLUDE (application_name) WHERE (status = ANY (ARRAY['ENQUEUED'::text, 'PENDING'::text]));
CREATE INDEX idx_workflow_status_object ON dbos.workflow_status USING btree (object_name, created_at) INCLUDE (application_name) WHERE (object_name IS NOT NULL);
CREATE INDEX idx_workflow_status_object_id ON dbos.workflow_status USING btree (object_id, created_at) INCLUDE (application_name) WHERE (object_id IS NOT NULL);
CREATE INDEX idx_workflow_status_parent_workflow_id ON dbos.workflow_status USING btree (parent_workflow_id) WHERE (parent_workflow_id IS NOT NULL);
CREATE INDEX idx_workflow_status_partition_dequeue_v3 ON dbos.workflow_status USING btree (queue_name, status, queue_partition_key, priority, created_at, workflow_uuid) INCLUDE (application_name) WHERE ((status = ANY (ARRAY['ENQUEUED'::text, 'PENDING'::text])) AND (queue_partition_key IS NOT NULL));
CREATE INDEX idx_workflow_status_pending ON dbos.workflow_status USING btree (created_at) WHERE (status = 'PENDING'::text);
CREATE INDEX idx_workflow_status_rate_limited ON dbos.workflow_status USING btree (queue_name, started_at_epoch_ms) WHERE (rate_limited = true);
CREATE INDEX idx_workflow_status_schedule_name ON dbos.workflow_status USING btree (schedule_name) WHERE (schedule_name IS NOT NULL);
CREATE INDEX idx_workflow_status_started_at ON dbos.workflow_status USING btree (started_at_epoch_ms) WHERE (started_at_epoch_ms IS NOT NULL);
CREATE INDEX idx_workflow_status_suspended ON dbos.workflow_status USING btree (delay_until_epoch_ms) WHERE (status = 'SUSPENDED'::text);
CREATE INDEX idx_workflow_topic ON dbos.notifications USING btree (destination_uuid, topic);
CREATE UNIQUE INDEX uq_application_versions_owner_version ON dbos.application_versions USING btree (application_name, version_name) WHERE (application_name IS NOT NULL);
CREATE UNIQUE INDEX uq_application_versions_unclaimed_version ON dbos.application_versions USING btree (version_name) WHERE (application_name IS NULL);
CREATE UNIQUE INDEX uq_workflow_status_dedup_id ON dbos.workflow_status USING btree (queue_name, deduplication_id) WHERE (deduplication_id IS NOT NULL);
CREATE INDEX workflow_status_created_at_index ON dbos.workflow_status USING btree (created_at);
CREATE INDEX checkpoint_blobs_thread_id_idx ON public.checkpoint_blobs USING btree (thread_id);
CREATE INDEX checkpoint_writes_thread_id_idx ON public.checkpoint_writes USING btree (thread_id);
CREATE INDEX checkpoints_thread_id_idx ON public.checkpoints USING btree (thread_id);
CREATE TRIGGER dbos_notifications_trigger AFTER INSERT ON dbos.notifications FOR EACH ROW EXECUTE FUNCTION dbos.notifications_function();
ALTER TABLE ONLY dbos.notifications
    ADD CONSTRAINT notifications_destination_uuid_fkey FOREIGN KEY (destination_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY dbos.streams
    ADD CONSTRAINT streams_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY dbos.workflow_events_history
    ADD CONSTRAINT workflow_events_history_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY dbos.workflow_events
    ADD CONSTRAINT workflow_events_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;
