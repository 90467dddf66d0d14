BEGIN TRANSACTION;
CREATE TABLE addressees (
        key TEXT PRIMARY KEY, agent TEXT NOT NULL, detail TEXT NOT NULL, at REAL NOT NULL);
INSERT INTO "addressees" VALUES('said:1001:5','5504f9474a965b7a','1d05c0e658951c8e86abc5968888dcc8',1799364676.1633441);
INSERT INTO "addressees" VALUES('gate:4b72223170544b97855805d60d540dbf','5504f9474a965b7a','',1799364676.2327542);
INSERT INTO "addressees" VALUES('said:1001:8','5504f9474a965b7a','52a4d6032063ece36b7806552abc8077',1799364676.2804298);
INSERT INTO "addressees" VALUES('agent:5504f9474a965b7a:place','5504f9474a965b7a','1001:',1799364676.3038528);
INSERT INTO "addressees" VALUES('said:1001:10','5504f9474a965b7a','1ae5bd7237a6f409e98761e6f9cd6c32',1799364676.6766577);
CREATE TABLE agents (id TEXT PRIMARY KEY, agent TEXT NOT NULL);
INSERT INTO "agents" VALUES('5504f9474a965b7a','{"id":"5504f9474a965b7a","host":"","name":"shop","title":"Claude","pane":"%1","folder":"~/shop","task":"pick a database","state":"waiting","since":1799364676.2938735,"reach":"hooks, tmux","advice":"Its mod is not running. Start it again, with neither disableAllHooks nor --bare.","takes_text":true,"has_modes":false,"usage":null,"hindrance":"","limit_ends_at":0.0,"has_unread":false}');
CREATE TABLE audit (id TEXT PRIMARY KEY, at REAL NOT NULL, entry TEXT NOT NULL);
INSERT INTO "audit" VALUES('6ff00601b4f040bdb304821852c088e4',1799364675.7085064,'{"at":1799364675.7085063,"by":"Owner (1001)","decision":"Paired","what":"","state":"done","outcome":""}');
INSERT INTO "audit" VALUES('59d9e837c6f044c99be4a8290e4dcdd8',1799364676.1228917,'{"at":1799364676.1228917,"by":"Owner (1001)","decision":"Bound","what":"shop (Claude in ~/shop, pane %1)","state":"done","outcome":""}');
INSERT INTO "audit" VALUES('4b72223170544b97855805d60d540dbf',1799364676.204843,'{"at":1799364676.204843,"by":"Owner (1001)","decision":"Allowed","what":"shop · Claude wants to run: mkdir -p build && touch build/ok","state":"done","outcome":""}');
CREATE TABLE bursts (subject TEXT PRIMARY KEY, key TEXT NOT NULL, text TEXT NOT NULL, at REAL NOT NULL);
CREATE TABLE buttons (token TEXT PRIMARY KEY, action TEXT NOT NULL, at REAL NOT NULL);
INSERT INTO "buttons" VALUES('06feeac62f74363918d7','{"kind":"command","name":"status","arguments":""}',1799364675.7104213);
INSERT INTO "buttons" VALUES('87ede2e93356686cca15','{"kind":"command","name":"agents","arguments":""}',1799364675.7104878);
INSERT INTO "buttons" VALUES('817520b338ec79b186f9','{"kind":"agent","agent":"5504f9474a965b7a","verb":"keys"}',1799364676.1255283);
INSERT INTO "buttons" VALUES('79daa4665dbe15c6698f','{"kind":"agent","agent":"5504f9474a965b7a","verb":"diff"}',1799364676.1255422);
INSERT INTO "buttons" VALUES('d0a0114c294c6da974af','{"kind":"agent","agent":"5504f9474a965b7a","verb":"stop"}',1799364676.1255534);
INSERT INTO "buttons" VALUES('019c8e7741962aca8b5b','{"kind":"propose","host":"","what":{"kind":"agent-mode","agent":"5504f9474a965b7a"}}',1799364676.1255777);
INSERT INTO "buttons" VALUES('181208d201103b2a1f6c','{"kind":"agent","agent":"5504f9474a965b7a","verb":"model"}',1799364676.1255915);
INSERT INTO "buttons" VALUES('aa171b9f60a014fc22a5','{"kind":"agent","agent":"5504f9474a965b7a","verb":"compact"}',1799364676.1256027);
INSERT INTO "buttons" VALUES('88298dba8409f45afefb','{"kind":"agent","agent":"5504f9474a965b7a","verb":"unbind"}',1799364676.125613);
INSERT INTO "buttons" VALUES('cbb5f27be6e5addf0124','{"kind":"propose","host":"","what":{"kind":"agent-end","agent":"5504f9474a965b7a"}}',1799364676.1256254);
INSERT INTO "buttons" VALUES('558c0479cc4dedda3da4','{"kind":"choose","gate":"4b72223170544b97855805d60d540dbf","choice":"allow","is_confirmed":false}',1799364676.1913633);
INSERT INTO "buttons" VALUES('11b7da45a104dc9e2eb6','{"kind":"choose","gate":"4b72223170544b97855805d60d540dbf","choice":"deny","is_confirmed":false}',1799364676.1913855);
INSERT INTO "buttons" VALUES('53698982acc00e3c38c1','{"kind":"question","gate":"7935e0b9a4cc4352b2c2036b666c9c86","verb":"pick","question":0,"option":0}',1799364676.2972059);
INSERT INTO "buttons" VALUES('d33b3750063586da5ba5','{"kind":"question","gate":"7935e0b9a4cc4352b2c2036b666c9c86","verb":"pick","question":0,"option":1}',1799364676.297231);
INSERT INTO "buttons" VALUES('82ca73692453b1e840fb','{"kind":"card","gate":"7935e0b9a4cc4352b2c2036b666c9c86","verb":"other"}',1799364676.2972469);
INSERT INTO "buttons" VALUES('58b00b8a9e35d74c8326','{"kind":"choose","gate":"7935e0b9a4cc4352b2c2036b666c9c86","choice":"deny","is_confirmed":false}',1799364676.2972615);
INSERT INTO "buttons" VALUES('e4e0041ae2eec46b7a41','{"kind":"send","held":"6:10:1799364676","agent":"5504f9474a965b7a","clear":""}',1799364676.6758609);
INSERT INTO "buttons" VALUES('72095f5adaac1b70a2d8','{"kind":"discard","held":"6:10:1799364676"}',1799364676.6758838);
INSERT INTO "buttons" VALUES('2f4317f509dbb02fd008','{"kind":"to-card","held":"6:10:1799364676","gate":"7935e0b9a4cc4352b2c2036b666c9c86","question":0}',1799364676.6759);
INSERT INTO "buttons" VALUES('6a5e7c8a89aa160505fe','{"kind":"agent","agent":"5504f9474a965b7a","verb":"screen"}',1799364676.6759124);
CREATE TABLE cards (id TEXT PRIMARY KEY, gate TEXT NOT NULL, draft TEXT NOT NULL, remind_at REAL);
INSERT INTO "cards" VALUES('7935e0b9a4cc4352b2c2036b666c9c86','{"id":"7935e0b9a4cc4352b2c2036b666c9c86","host":"","ask":{"who":"shop","title":"Claude asks","words":"","files":[],"text":"","is_markdown":false,"code":"","runs":false,"folder":"/home/owner/shop","is_folder_a_guess":true,"facts":[],"scripts":[],"options":"","note":"task: \"pick a database\"","warning":"","choices":[{"id":"answer","label":"Answer","past":"Answered","tone":"go","grant":"","caution":"","takes_reason":false,"needs_reason":false},{"id":"deny","label":"Decline","past":"Declined","tone":"stop","grant":"","caution":"","takes_reason":false,"needs_reason":false}],"questions":[{"text":"Which database should the shop use?","options":[{"label":"PostgreSQL","about":"A server, good for many writers"},{"label":"SQLite","about":"One file, no server"}],"many":false,"free":true}],"fingerprint":"f01d81268347eb6a058f3df1dbe8f5d7","agent":"5504f9474a965b7a","project":"","story":"","checks":"","proposal":false,"origin":"","is_asked_for":false,"starts_agent":false,"has_screen":true,"expires_at":null,"quiet_until":0.0},"opened_at":1799364676.2942295,"changed_at":1799364676.2942295,"outcome":{"state":"open","words":"","output":"","started":"","last_reply":""},"decision":null,"decided_at":0.0}','{"answers":[],"picked":[],"reason":"","confirming":"","awaits_words_in":"","awaits_since":0.0}',1799365576.2942295);
CREATE TABLE chats (
        chat INTEGER PRIMARY KEY, paused_at REAL NOT NULL DEFAULT 0, paused_until REAL NOT NULL DEFAULT 0,
        cannot_send TEXT NOT NULL DEFAULT '', hears_everything INTEGER NOT NULL DEFAULT 0);
INSERT INTO "chats" VALUES(1001,0.0,0.0,'Forbidden: bot was blocked by the user',0);
CREATE TABLE codes (digest TEXT PRIMARY KEY, expires_at REAL NOT NULL);
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('name-of:4242424242','"gonogo_demo_bot"');
INSERT INTO "facts" VALUES('name','"gonogo_demo_bot"');
INSERT INTO "facts" VALUES('owner','{"id": 1001, "name": "Owner"}');
INSERT INTO "facts" VALUES('heard_at','1799364676.8649783');
CREATE TABLE favourites (
        chat INTEGER NOT NULL, topic TEXT NOT NULL, agent TEXT NOT NULL, PRIMARY KEY (chat, topic));
INSERT INTO "favourites" VALUES(1001,'','{"id":"5504f9474a965b7a","host":"","name":"shop","title":"Claude","pane":"%1","folder":"~/shop","task":"","state":"idle","since":1799364676.1080277,"reach":"tmux","advice":"Its mod is not running. Start it again, with neither disableAllHooks nor --bare.","takes_text":true,"has_modes":false,"usage":null,"hindrance":"","limit_ends_at":0.0,"has_unread":false}');
CREATE TABLE followed (
        chat INTEGER NOT NULL, topic TEXT NOT NULL, project TEXT NOT NULL, folder TEXT,
        PRIMARY KEY (chat, topic));
CREATE TABLE groups (chat INTEGER PRIMARY KEY, per TEXT);
CREATE TABLE guesses (sender INTEGER PRIMARY KEY, count INTEGER NOT NULL);
CREATE TABLE held (id TEXT PRIMARY KEY, chat INTEGER NOT NULL, topic TEXT NOT NULL, held TEXT NOT NULL);
INSERT INTO "held" VALUES('6:10:1799364676',1001,'','{"id":"6:10:1799364676","texts":[["6:10:1799364676",10,"held behind the question",[]]],"agent":"5504f9474a965b7a","why":"shop is waiting for an answer","at":1799364676.6728823,"released":false,"steer_at":0.0,"is_correction":false,"draft":"","draft_mark":"","clear":"","spoken":false}');
CREATE TABLE inbox (id TEXT NOT NULL UNIQUE, at REAL NOT NULL, incoming TEXT);
INSERT INTO "inbox" VALUES('1:1:1799364675',1799364675.7024467,NULL);
INSERT INTO "inbox" VALUES('2:3:1799364676',1799364676.0859003,NULL);
INSERT INTO "inbox" VALUES('3:5:1799364676',1799364676.1307895,NULL);
INSERT INTO "inbox" VALUES('4:bcbee703f5094ef8a2facecdb15af965',1799364676.1982901,NULL);
INSERT INTO "inbox" VALUES('5:8:1799364676',1799364676.249414,NULL);
INSERT INTO "inbox" VALUES('6:10:1799364676',1799364676.3021281,NULL);
INSERT INTO "inbox" VALUES('7:12:1799364676',1799364676.8649783,'{"id":"7:12:1799364676","sender":{"id":1001,"name":"Owner"},"chat":1001,"thread":null,"topic_title":"","kind":"said","message":12,"written_at":1799364676.0,"received_at":1799364676.865136,"text":"not handled yet","bare":"not handled yet","units":15,"quote":"","opens_thread":false,"file":null,"album":"","code_digest":"","replies_to":null,"replies_to_bot":null,"mentions_bot":false,"is_edit":false,"second_hand":false}');
CREATE TABLE leases (
        chat INTEGER NOT NULL, topic TEXT NOT NULL, lease TEXT NOT NULL, PRIMARY KEY (chat, topic));
INSERT INTO "leases" VALUES(1001,'','{"agent":"5504f9474a965b7a","name":"shop","used_at":1799364676.280007,"paused_for":"","is_own_topic":false,"earlier":[]}');
CREATE TABLE live_pictures (key TEXT PRIMARY KEY, agent TEXT NOT NULL);
CREATE TABLE machines (
        host TEXT PRIMARY KEY, mark TEXT NOT NULL, number INTEGER NOT NULL DEFAULT 0,
        lost TEXT NOT NULL DEFAULT '', capped_at REAL NOT NULL DEFAULT 0);
INSERT INTO "machines" VALUES('','',1799364675014,'',0.0);
CREATE TABLE outbox (
        id INTEGER PRIMARY KEY AUTOINCREMENT, chat INTEGER NOT NULL, topic TEXT NOT NULL, key TEXT NOT NULL,
        part INTEGER NOT NULL, rank INTEGER NOT NULL, not_before REAL NOT NULL, post TEXT NOT NULL);
INSERT INTO "outbox" VALUES(11,1001,'','1fada5c769d44a2f8de77ffabfeaa19a',0,2,0.0,'{"kind":"text","text":"gonogo-a6h8bc7x\nNot sent yet","entities":[["bold",0,15,"",0]],"keyboard":[],"ring":true,"pin":false,"if_shown":false,"wants_reply":false,"reply_to":null,"file_name":"","file_digest":""}');
CREATE TABLE pages (key TEXT PRIMARY KEY, project TEXT NOT NULL, action TEXT NOT NULL, at REAL NOT NULL);
CREATE TABLE put_by (host TEXT NOT NULL, notice TEXT, file TEXT NOT NULL, size INTEGER NOT NULL);
CREATE TABLE recent (
        id INTEGER PRIMARY KEY AUTOINCREMENT, subject TEXT NOT NULL UNIQUE, chat INTEGER NOT NULL,
        topic TEXT NOT NULL, at REAL NOT NULL, entry TEXT NOT NULL, is_seen INTEGER NOT NULL);
INSERT INTO "recent" VALUES(1,'gate:4b72223170544b97855805d60d540dbf',1001,'',1799364676.2333534,'{"kind":"decided","at":1799364676.2328935,"words":"Allowed · shop · mkdir -p build && touch build/ok","detail":"shop · Claude wants to run\nmkdir -p build && touch build/ok","agent":null,"project":null,"story":""}',0);
INSERT INTO "recent" VALUES(2,'turn:5504f9474a965b7a',1001,'',1799364676.2439225,'{"kind":"turn","at":1799364676.2438812,"words":"shop finished: The build is done: `build/ok` exists.","detail":"The build is done: `build/ok` exists.","agent":"5504f9474a965b7a","project":null,"story":""}',1);
INSERT INTO "recent" VALUES(3,'ff04ddbbbb8e48afb17b209ffd691294',1001,'',1799364676.847729,'{"kind":"notice","at":1799364676.847617,"words":"gonogo-a6h8bc7x · Not sent yet","detail":"Not sent yet","agent":null,"project":null,"story":""}',0);
CREATE TABLE sent (
        chat INTEGER NOT NULL, topic TEXT NOT NULL, key TEXT NOT NULL, part INTEGER NOT NULL,
        message INTEGER NOT NULL, digest TEXT NOT NULL, at REAL NOT NULL, PRIMARY KEY (key, part));
INSERT INTO "sent" VALUES(1001,'','856e589da2e9484f954d38807ac48e84',0,2,'80d5f210c2407eebf532d3fb6e06f005',1799364675.7192287);
INSERT INTO "sent" VALUES(1001,'','agent:5504f9474a965b7a:d4d7fa160aea4f6fb3c87f85ea38b60a',0,4,'e854b1244f706acab7a22508d8d8ac24',1799364676.1295998);
INSERT INTO "sent" VALUES(1001,'','gate:4b72223170544b97855805d60d540dbf',0,6,'d3d2dafd32958ed39f8af277fb079a46',1799364676.2367914);
INSERT INTO "sent" VALUES(1001,'','agent:5504f9474a965b7a:1799364675010',0,7,'9d44e2ca9d55a74a26cb6e1e0c3cabad',1799364676.2508459);
INSERT INTO "sent" VALUES(1001,'','gate:7935e0b9a4cc4352b2c2036b666c9c86',0,9,'9faadcdcf02b8ee455222b3d9b3750f3',1799364676.3009131);
INSERT INTO "sent" VALUES(1001,'','held:6:10:1799364676',0,11,'17f9cf56471dfb6fd8f0d32cf4841430',1799364676.6809924);
CREATE TABLE topics (
        chat INTEGER NOT NULL, topic TEXT NOT NULL, thread INTEGER, title TEXT NOT NULL,
        PRIMARY KEY (chat, topic));
CREATE TABLE unread (
        key TEXT PRIMARY KEY, chat INTEGER NOT NULL, topic TEXT NOT NULL, at REAL NOT NULL,
        is_hushed INTEGER NOT NULL);
INSERT INTO "unread" VALUES('gate:7935e0b9a4cc4352b2c2036b666c9c86',1001,'',1799364676.2982719,1);
INSERT INTO "unread" VALUES('1fada5c769d44a2f8de77ffabfeaa19a',1001,'',1799364676.8490086,1);
CREATE INDEX sent_by_message ON sent (chat, message);
CREATE INDEX audit_by_time ON audit (at)
    ;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('outbox',11);
INSERT INTO "sqlite_sequence" VALUES('recent',3);
COMMIT;
PRAGMA user_version = 4;
