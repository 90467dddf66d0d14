BEGIN TRANSACTION;
CREATE TABLE addressees (
        key TEXT PRIMARY KEY, agent TEXT NOT NULL, detail TEXT NOT NULL, at REAL NOT NULL);
INSERT INTO "addressees" VALUES('said:1001:5','1603a9c4ff56efb5','1d05c0e658951c8e86abc5968888dcc8',1799352352.4548509);
INSERT INTO "addressees" VALUES('gate:13aa7a79ca8e45d197e19af841652100','1603a9c4ff56efb5','',1799352352.5170243);
INSERT INTO "addressees" VALUES('said:1001:8','1603a9c4ff56efb5','52a4d6032063ece36b7806552abc8077',1799352352.568634);
INSERT INTO "addressees" VALUES('said:1001:10','1603a9c4ff56efb5','1ae5bd7237a6f409e98761e6f9cd6c32',1799352352.9684529);
CREATE TABLE agents (id TEXT PRIMARY KEY, agent TEXT NOT NULL);
INSERT INTO "agents" VALUES('1603a9c4ff56efb5','{"id":"1603a9c4ff56efb5","host":"","name":"shop","title":"Claude","pane":"%1","folder":"~/shop","task":"pick a database","state":"waiting","since":1799352352.581883,"reach":"hooks, tmux","advice":"Its mod is not running. Start it again, with neither disableAllHooks nor --bare.","takes_text":true,"usage":"","has_unread":false}');
CREATE TABLE audit (id TEXT PRIMARY KEY, at REAL NOT NULL, entry TEXT NOT NULL);
INSERT INTO "audit" VALUES('b228b3934fdc4ef384ddff0bcc6e556e',1799352351.9972832,'{"at":1799352351.9972832,"by":"Owner (1001)","decision":"Paired","what":"","state":"done","outcome":""}');
INSERT INTO "audit" VALUES('627ced4e26f34b72a7d09b384b7685eb',1799352352.4118314,'{"at":1799352352.4118314,"by":"Owner (1001)","decision":"Bound","what":"shop (Claude in ~/shop, pane %1)","state":"done","outcome":""}');
INSERT INTO "audit" VALUES('13aa7a79ca8e45d197e19af841652100',1799352352.4910426,'{"at":1799352352.4910426,"by":"Owner (1001)","decision":"Allowed","what":"shop · Claude wants to run: mkdir -p build && touch build/ok","state":"done","outcome":""}');
CREATE TABLE bursts (subject TEXT PRIMARY KEY, key TEXT NOT NULL, text TEXT NOT NULL, at REAL NOT NULL);
CREATE TABLE buttons (token TEXT PRIMARY KEY, action TEXT NOT NULL, at REAL NOT NULL);
INSERT INTO "buttons" VALUES('06feeac62f74363918d7','{"kind":"command","name":"status","arguments":""}',1799352351.9988132);
INSERT INTO "buttons" VALUES('87ede2e93356686cca15','{"kind":"command","name":"agents","arguments":""}',1799352351.9988661);
INSERT INTO "buttons" VALUES('4569e1ded6456b707d47','{"kind":"agent","agent":"1603a9c4ff56efb5","verb":"keys"}',1799352352.4149869);
INSERT INTO "buttons" VALUES('670beb6b055bf7e6f077','{"kind":"agent","agent":"1603a9c4ff56efb5","verb":"diff"}',1799352352.4150021);
INSERT INTO "buttons" VALUES('fd3eb26d9690fc9e5cbb','{"kind":"agent","agent":"1603a9c4ff56efb5","verb":"stop"}',1799352352.4150136);
INSERT INTO "buttons" VALUES('3141237069c9fb6bef4a','{"kind":"propose","host":"","what":{"kind":"agent-mode","agent":"1603a9c4ff56efb5"}}',1799352352.4150577);
INSERT INTO "buttons" VALUES('e449a06bbd645a858b85','{"kind":"agent","agent":"1603a9c4ff56efb5","verb":"model"}',1799352352.4150717);
INSERT INTO "buttons" VALUES('6a8acafddd2859bf30f5','{"kind":"agent","agent":"1603a9c4ff56efb5","verb":"compact"}',1799352352.4150841);
INSERT INTO "buttons" VALUES('85e2737d2b949108bd21','{"kind":"agent","agent":"1603a9c4ff56efb5","verb":"unbind"}',1799352352.4150953);
INSERT INTO "buttons" VALUES('98f653c78982d9ce8db5','{"kind":"propose","host":"","what":{"kind":"agent-end","agent":"1603a9c4ff56efb5"}}',1799352352.4151084);
INSERT INTO "buttons" VALUES('c4a14db0dffa6bfa59df','{"kind":"choose","gate":"13aa7a79ca8e45d197e19af841652100","choice":"allow","is_confirmed":false}',1799352352.4799542);
INSERT INTO "buttons" VALUES('65c264adafbb03fbb3fa','{"kind":"choose","gate":"13aa7a79ca8e45d197e19af841652100","choice":"deny","is_confirmed":false}',1799352352.4799933);
INSERT INTO "buttons" VALUES('c94eeae9d5c8baff1365','{"kind":"question","gate":"b740ba131bb64fb093a489bbea00f011","verb":"pick","question":0,"option":0}',1799352352.585213);
INSERT INTO "buttons" VALUES('7957dd445abf8ad0568f','{"kind":"question","gate":"b740ba131bb64fb093a489bbea00f011","verb":"pick","question":0,"option":1}',1799352352.5852361);
INSERT INTO "buttons" VALUES('4571d1981142b01e51ed','{"kind":"card","gate":"b740ba131bb64fb093a489bbea00f011","verb":"other"}',1799352352.5852516);
INSERT INTO "buttons" VALUES('7850b63de4fe22e3c1b7','{"kind":"choose","gate":"b740ba131bb64fb093a489bbea00f011","choice":"deny","is_confirmed":false}',1799352352.5852649);
INSERT INTO "buttons" VALUES('e37d9a8c6d9f54f8de8f','{"kind":"send","held":"6:10:1799352352","agent":"1603a9c4ff56efb5","clear":""}',1799352352.9675169);
INSERT INTO "buttons" VALUES('de22f528db0c1640b1ce','{"kind":"discard","held":"6:10:1799352352"}',1799352352.9675396);
INSERT INTO "buttons" VALUES('4844e64b180599bf1e49','{"kind":"to-card","held":"6:10:1799352352","gate":"b740ba131bb64fb093a489bbea00f011","question":0}',1799352352.9675555);
INSERT INTO "buttons" VALUES('d69f84a92ddee3f2c7c9','{"kind":"agent","agent":"1603a9c4ff56efb5","verb":"screen"}',1799352352.9675694);
CREATE TABLE cards (id TEXT PRIMARY KEY, gate TEXT NOT NULL, draft TEXT NOT NULL, remind_at REAL);
INSERT INTO "cards" VALUES('b740ba131bb64fb093a489bbea00f011','{"id":"b740ba131bb64fb093a489bbea00f011","host":"","ask":{"who":"shop","title":"Claude asks","words":"","files":[],"text":"","is_markdown":false,"code":"","runs":false,"folder":"/home/owner/shop","options":"","note":"task: \"pick a database\"","warning":"","choices":[{"id":"answer","label":"Answer","past":"Answered","tone":"go","grant":"","caution":"","takes_reason":false,"needs_reason":false},{"id":"deny","label":"Decline","past":"Declined","tone":"stop","grant":"","caution":"","takes_reason":false,"needs_reason":false}],"questions":[{"text":"Which database should the shop use?","options":[{"label":"PostgreSQL","about":"A server, good for many writers"},{"label":"SQLite","about":"One file, no server"}],"many":false,"free":true}],"fingerprint":"f01d81268347eb6a058f3df1dbe8f5d7","agent":"1603a9c4ff56efb5","project":"","proposal":false,"origin":"","is_asked_for":false,"starts_agent":false,"has_screen":true,"expires_at":null,"quiet_until":0.0},"opened_at":1799352352.5822687,"changed_at":1799352352.5822687,"outcome":{"state":"open","words":"","output":"","started":"","last_reply":""},"decision":null,"decided_at":0.0}','{"answers":[],"picked":[],"reason":"","confirming":"","awaits_words_in":"","awaits_since":0.0}',1799353252.5822687);
CREATE TABLE chats (
        chat INTEGER PRIMARY KEY, paused_at REAL NOT NULL DEFAULT 0, paused_until REAL NOT NULL DEFAULT 0,
        cannot_send TEXT NOT NULL DEFAULT '', hears_everything INTEGER NOT NULL DEFAULT 0);
INSERT INTO "chats" VALUES(1001,0.0,0.0,'Forbidden: bot was blocked by the user',0);
CREATE TABLE codes (digest TEXT PRIMARY KEY, expires_at REAL NOT NULL);
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('name-of:4242424242','"gonogo_demo_bot"');
INSERT INTO "facts" VALUES('name','"gonogo_demo_bot"');
INSERT INTO "facts" VALUES('owner','{"id": 1001, "name": "Owner"}');
INSERT INTO "facts" VALUES('heard_at','1799352353.042982');
CREATE TABLE favourites (
        chat INTEGER NOT NULL, topic TEXT NOT NULL, agent TEXT NOT NULL, PRIMARY KEY (chat, topic));
INSERT INTO "favourites" VALUES(1001,'','{"id":"1603a9c4ff56efb5","host":"","name":"shop","title":"Claude","pane":"%1","folder":"~/shop","task":"","state":"idle","since":1799352352.3980756,"reach":"tmux","advice":"Its mod is not running. Start it again, with neither disableAllHooks nor --bare.","takes_text":true,"usage":"","has_unread":false}');
CREATE TABLE followed (
        chat INTEGER NOT NULL, topic TEXT NOT NULL, project TEXT NOT NULL, folder TEXT,
        PRIMARY KEY (chat, topic));
CREATE TABLE groups (chat INTEGER PRIMARY KEY, per TEXT);
CREATE TABLE guesses (sender INTEGER PRIMARY KEY, count INTEGER NOT NULL);
CREATE TABLE held (id TEXT PRIMARY KEY, chat INTEGER NOT NULL, topic TEXT NOT NULL, held TEXT NOT NULL);
INSERT INTO "held" VALUES('6:10:1799352352',1001,'','{"id":"6:10:1799352352","texts":[["6:10:1799352352",10,"held behind the question",[]]],"agent":"1603a9c4ff56efb5","why":"shop is waiting for an answer","at":1799352352.9649837,"released":false,"steer_at":0.0,"is_correction":false,"draft":"","draft_mark":"","clear":"","spoken":false}');
CREATE TABLE inbox (id TEXT NOT NULL UNIQUE, at REAL NOT NULL, incoming TEXT);
INSERT INTO "inbox" VALUES('1:1:1799352351',1799352351.9934645,NULL);
INSERT INTO "inbox" VALUES('2:3:1799352352',1799352352.3803778,NULL);
INSERT INTO "inbox" VALUES('3:5:1799352352',1799352352.41974,NULL);
INSERT INTO "inbox" VALUES('4:9bb5bb93fd8c46988e4c6408483232af',1799352352.4855645,NULL);
INSERT INTO "inbox" VALUES('5:8:1799352352',1799352352.537777,NULL);
INSERT INTO "inbox" VALUES('6:10:1799352352',1799352352.5896397,NULL);
INSERT INTO "inbox" VALUES('7:12:1799352353',1799352353.0429821,'{"id":"7:12:1799352353","sender":{"id":1001,"name":"Owner"},"chat":1001,"thread":null,"topic_title":"","kind":"said","message":12,"written_at":1799352353.0,"received_at":1799352353.0431626,"text":"not handled yet","bare":"not handled yet","units":15,"quote":"","opens_thread":false,"file":null,"album":"","code_digest":"","replies_to_bot":null,"mentions_bot":false,"is_edit":false,"second_hand":false}');
CREATE TABLE leases (
        chat INTEGER NOT NULL, topic TEXT NOT NULL, lease TEXT NOT NULL, PRIMARY KEY (chat, topic));
INSERT INTO "leases" VALUES(1001,'','{"agent":"1603a9c4ff56efb5","name":"shop","used_at":1799352352.568051,"paused_for":"","is_own_topic":false,"earlier":[]}');
CREATE TABLE live_pictures (key TEXT PRIMARY KEY, agent TEXT NOT NULL);
CREATE TABLE machines (
        host TEXT PRIMARY KEY, mark TEXT NOT NULL, number INTEGER NOT NULL DEFAULT 0,
        lost TEXT NOT NULL DEFAULT '', capped_at REAL NOT NULL DEFAULT 0);
INSERT INTO "machines" VALUES('','',1799352351014,'',0.0);
CREATE TABLE outbox (
        id INTEGER PRIMARY KEY AUTOINCREMENT, chat INTEGER NOT NULL, topic TEXT NOT NULL, key TEXT NOT NULL,
        part INTEGER NOT NULL, rank INTEGER NOT NULL, not_before REAL NOT NULL, post TEXT NOT NULL);
INSERT INTO "outbox" VALUES(11,1001,'','3f80ca65f66a47eaaaf803747f4df0b7',0,2,0.0,'{"kind":"text","text":"gonogo-x3po15f6\nNot sent yet","entities":[["bold",0,15,"",0]],"keyboard":[],"ring":true,"pin":false,"if_shown":false,"wants_reply":false,"reply_to":null,"file_name":"","file_digest":""}');
CREATE TABLE put_by (host TEXT NOT NULL, notice TEXT, file TEXT NOT NULL, size INTEGER NOT NULL);
CREATE TABLE sent (
        chat INTEGER NOT NULL, topic TEXT NOT NULL, key TEXT NOT NULL, part INTEGER NOT NULL,
        message INTEGER NOT NULL, digest TEXT NOT NULL, at REAL NOT NULL, PRIMARY KEY (key, part));
INSERT INTO "sent" VALUES(1001,'','304cd7fe99bf45529aa4e0e959a281d3',0,2,'80d5f210c2407eebf532d3fb6e06f005',1799352352.0074675);
INSERT INTO "sent" VALUES(1001,'','agent:1603a9c4ff56efb5:72198d25160545f2baa9ec6c929ee450',0,4,'00fa2410236163b988fc73e0375f0d43',1799352352.421212);
INSERT INTO "sent" VALUES(1001,'','gate:13aa7a79ca8e45d197e19af841652100',0,6,'103a41f4cbcf19a7e756d1aa6bd9409c',1799352352.5256302);
INSERT INTO "sent" VALUES(1001,'','agent:1603a9c4ff56efb5:1799352351010',0,7,'9d44e2ca9d55a74a26cb6e1e0c3cabad',1799352352.5392509);
INSERT INTO "sent" VALUES(1001,'','gate:b740ba131bb64fb093a489bbea00f011',0,9,'cd43279242cae7161433e9ca218d0482',1799352352.5912788);
INSERT INTO "sent" VALUES(1001,'','held:6:10:1799352352',0,11,'41afb44879915c48c056788c758af52e',1799352352.9721921);
CREATE TABLE topics (
        chat INTEGER NOT NULL, topic TEXT NOT NULL, thread INTEGER, title TEXT NOT NULL,
        PRIMARY KEY (chat, topic));
CREATE TABLE unread (
        key TEXT PRIMARY KEY, chat INTEGER NOT NULL, topic TEXT NOT NULL, at REAL NOT NULL,
        is_hushed INTEGER NOT NULL);
INSERT INTO "unread" VALUES('gate:b740ba131bb64fb093a489bbea00f011',1001,'',1799352352.5862463,1);
INSERT INTO "unread" VALUES('3f80ca65f66a47eaaaf803747f4df0b7',1001,'',1799352353.0274775,1);
CREATE INDEX sent_by_message ON sent (chat, message);
CREATE INDEX audit_by_time ON audit (at)
    ;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('outbox',11);
COMMIT;
PRAGMA user_version = 3;
