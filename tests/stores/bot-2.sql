BEGIN TRANSACTION;
CREATE TABLE agents (id TEXT PRIMARY KEY, agent TEXT NOT NULL);
INSERT INTO "agents" VALUES('058906c7c390d82c','{"id":"058906c7c390d82c","host":"","name":"shop","title":"Claude","pane":"%1","folder":"~/shop","task":"pick a database","state":"waiting","since":1799177481.6509085}');
CREATE TABLE audit (id TEXT PRIMARY KEY, at REAL NOT NULL, entry TEXT NOT NULL);
INSERT INTO "audit" VALUES('7dbbfc7530a84feaa5ea3629623faf59',1.79917748089006042473e+09,'{"at":1799177480.8900604,"by":"Owner (1001)","decision":"Paired","what":"","state":"done","outcome":""}');
INSERT INTO "audit" VALUES('17c99a25ba3848dfbebfb2e36fb79e63',1.79917748136173868177e+09,'{"at":1799177481.3617387,"by":"Owner (1001)","decision":"Bound","what":"shop (Claude in ~/shop, pane %1)","state":"done","outcome":""}');
INSERT INTO "audit" VALUES('4dfcac40c13343368318ff72ff1c9f0e',1.79917748149646043774e+09,'{"at":1799177481.4964604,"by":"Owner (1001)","decision":"Allowed","what":"shop · Claude wants to run: mkdir -p build && touch build/ok","state":"done","outcome":""}');
CREATE TABLE bursts (subject TEXT PRIMARY KEY, key TEXT NOT NULL, text TEXT NOT NULL, at REAL NOT NULL);
CREATE TABLE buttons (token TEXT PRIMARY KEY, action TEXT NOT NULL, at REAL NOT NULL);
INSERT INTO "buttons" VALUES('06feeac62f74363918d7','{"kind":"command","name":"status","arguments":""}',1.79917748089210391046e+09);
INSERT INTO "buttons" VALUES('87ede2e93356686cca15','{"kind":"command","name":"agents","arguments":""}',1.79917748089214611052e+09);
INSERT INTO "buttons" VALUES('c53894ee91ff533581f5','{"kind":"agent","agent":"058906c7c390d82c","verb":"keys"}',1.79917748136485433577e+09);
INSERT INTO "buttons" VALUES('7f2f2855b2a7cf060537','{"kind":"agent","agent":"058906c7c390d82c","verb":"diff"}',1.7991774813648667335e+09);
INSERT INTO "buttons" VALUES('8b47188bd7655e83ccb3','{"kind":"agent","agent":"058906c7c390d82c","verb":"stop"}',1.79917748136487483977e+09);
INSERT INTO "buttons" VALUES('2d9b0db893ee6487e609','{"kind":"propose","host":"","what":{"kind":"agent-mode","agent":"058906c7c390d82c"}}',1.7991774813649036884e+09);
INSERT INTO "buttons" VALUES('8d78c8d2ad8eb05b5d37','{"kind":"agent","agent":"058906c7c390d82c","verb":"model"}',1.79917748136491751666e+09);
INSERT INTO "buttons" VALUES('77c54a129dd1909660b6','{"kind":"agent","agent":"058906c7c390d82c","verb":"compact"}',1.7991774813649265766e+09);
INSERT INTO "buttons" VALUES('99bad27880375969a7ba','{"kind":"agent","agent":"058906c7c390d82c","verb":"unbind"}',1.7991774813649353981e+09);
INSERT INTO "buttons" VALUES('8b70c7b804d0ab69ce81','{"kind":"propose","host":"","what":{"kind":"agent-end","agent":"058906c7c390d82c"}}',1.79917748136494517327e+09);
INSERT INTO "buttons" VALUES('3884479038243f87eb53','{"kind":"choose","gate":"4dfcac40c13343368318ff72ff1c9f0e","choice":"allow","is_confirmed":false}',1.79917748147169685368e+09);
INSERT INTO "buttons" VALUES('0f2ac0e6f826a79d3fbb','{"kind":"choose","gate":"4dfcac40c13343368318ff72ff1c9f0e","choice":"deny","is_confirmed":false}',1.79917748147173190116e+09);
INSERT INTO "buttons" VALUES('ce14cafda56b2779bbac','{"kind":"question","gate":"94feba52292f476697cfbbe0b1ff9716","verb":"pick","question":0,"option":0}',1.79917748165529656407e+09);
INSERT INTO "buttons" VALUES('428f9575834a17ecdfec','{"kind":"question","gate":"94feba52292f476697cfbbe0b1ff9716","verb":"pick","question":0,"option":1}',1.7991774816553189754e+09);
INSERT INTO "buttons" VALUES('e520da579c07ab2feda4','{"kind":"card","gate":"94feba52292f476697cfbbe0b1ff9716","verb":"other"}',1.79917748165533089642e+09);
INSERT INTO "buttons" VALUES('7fc6ccba3eaad2286829','{"kind":"choose","gate":"94feba52292f476697cfbbe0b1ff9716","choice":"deny","is_confirmed":false}',1.79917748165534162525e+09);
INSERT INTO "buttons" VALUES('3b5fb7e557b130ce4a58','{"kind":"send","held":"6:10:1799177481","agent":"058906c7c390d82c"}',1.79917748205870294572e+09);
INSERT INTO "buttons" VALUES('71cec2d04d34679bf549','{"kind":"discard","held":"6:10:1799177481"}',1.79917748205874681471e+09);
INSERT INTO "buttons" VALUES('917ae19d5a8642df0d65','{"kind":"to-card","held":"6:10:1799177481","gate":"94feba52292f476697cfbbe0b1ff9716","question":0}',1.79917748205876708031e+09);
INSERT INTO "buttons" VALUES('cef80e7a4c0275067a17','{"kind":"agent","agent":"058906c7c390d82c","verb":"screen"}',1.79917748205878448488e+09);
CREATE TABLE cards (id TEXT PRIMARY KEY, gate TEXT NOT NULL, draft TEXT NOT NULL, remind_at REAL);
INSERT INTO "cards" VALUES('94feba52292f476697cfbbe0b1ff9716','{"id":"94feba52292f476697cfbbe0b1ff9716","host":"","ask":{"who":"shop","title":"Claude asks","text":"","code":"","runs":false,"folder":"/home/owner/shop","options":"","note":"task: \"pick a database\"","warning":"","choices":[{"id":"answer","label":"Answer","past":"Answered","tone":"go","grant":"","caution":"","takes_reason":false,"needs_reason":false},{"id":"deny","label":"Decline","past":"Declined","tone":"stop","grant":"","caution":"","takes_reason":false,"needs_reason":false}],"questions":[{"text":"Which database should the shop use?","options":[{"label":"PostgreSQL","about":"A server, good for many writers"},{"label":"SQLite","about":"One file, no server"}],"many":false,"free":true}],"fingerprint":"f01d81268347eb6a058f3df1dbe8f5d7","agent":"058906c7c390d82c","project":"","proposal":false,"origin":"","starts_agent":false,"expires_at":null,"quiet_until":0.0},"opened_at":1799177481.6513689,"changed_at":1799177481.6513689,"outcome":{"state":"open","words":"","output":"","started":""},"decision":null,"decided_at":0.0}','{"answers":[],"picked":[],"reason":"","confirming":""}',1.79917838165136885638e+09);
CREATE TABLE chats (
        chat INTEGER PRIMARY KEY, paused_at REAL NOT NULL DEFAULT 0, paused_until REAL NOT NULL DEFAULT 0,
        cannot_send TEXT NOT NULL DEFAULT '', hears_everything INTEGER NOT NULL DEFAULT 0);
INSERT INTO "chats" VALUES(1001,0.0,0.0,'Forbidden: bot was blocked by the user',0);
CREATE TABLE codes (digest TEXT PRIMARY KEY, expires_at REAL NOT NULL);
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('name-of:4242424242','"gonogo_demo_bot"');
INSERT INTO "facts" VALUES('name','"gonogo_demo_bot"');
INSERT INTO "facts" VALUES('owner','{"id": 1001, "name": "Owner"}');
INSERT INTO "facts" VALUES('heard_at','1799177482.1769104');
CREATE TABLE favourites (
        chat INTEGER NOT NULL, topic TEXT NOT NULL, agent TEXT NOT NULL, PRIMARY KEY (chat, topic));
INSERT INTO "favourites" VALUES(1001,'','{"id":"058906c7c390d82c","host":"","name":"shop","title":"Claude","pane":"%1","folder":"~/shop","task":"","state":"idle","since":1799177481.348463}');
CREATE TABLE followed (
        chat INTEGER NOT NULL, topic TEXT NOT NULL, project TEXT NOT NULL, folder TEXT,
        PRIMARY KEY (chat, topic));
CREATE TABLE groups (chat INTEGER PRIMARY KEY, per TEXT);
CREATE TABLE guesses (sender INTEGER PRIMARY KEY, count INTEGER NOT NULL);
CREATE TABLE held (id TEXT PRIMARY KEY, chat INTEGER NOT NULL, topic TEXT NOT NULL, held TEXT NOT NULL);
INSERT INTO "held" VALUES('6:10:1799177481',1001,'','{"id":"6:10:1799177481","texts":[["6:10:1799177481",10,"held behind the question",[]]],"agent":"058906c7c390d82c","why":"shop is waiting for an answer","at":1799177482.0544286,"released":false,"spoken":false}');
CREATE TABLE inbox (id TEXT NOT NULL UNIQUE, at REAL NOT NULL, incoming TEXT);
INSERT INTO "inbox" VALUES('1:1:1799177480',1.79917748088240027426e+09,NULL);
INSERT INTO "inbox" VALUES('2:3:1799177481',1.7991774813333804607e+09,NULL);
INSERT INTO "inbox" VALUES('3:5:1799177481',1.79917748137813472749e+09,NULL);
INSERT INTO "inbox" VALUES('4:d3d71bdc8073495bbec4c4490a4d1f57',1.79917748148425316817e+09,NULL);
INSERT INTO "inbox" VALUES('5:8:1799177481',1.79917748157779097554e+09,NULL);
INSERT INTO "inbox" VALUES('6:10:1799177481',1.79917748166704320909e+09,NULL);
INSERT INTO "inbox" VALUES('7:12:1799177482',1.7991774821769104004e+09,'{"id":"7:12:1799177482","sender":{"id":1001,"name":"Owner"},"chat":1001,"thread":null,"topic_title":"","kind":"said","message":12,"written_at":1799177482.0,"received_at":1799177482.1773624,"text":"not handled yet","bare":"not handled yet","units":15,"quote":"","opens_thread":false,"file":null,"album":"","code_digest":"","replies_to_bot":null,"mentions_bot":false,"second_hand":false}');
CREATE TABLE leases (
        chat INTEGER NOT NULL, topic TEXT NOT NULL, lease TEXT NOT NULL, PRIMARY KEY (chat, topic));
INSERT INTO "leases" VALUES(1001,'','{"agent":"058906c7c390d82c","name":"shop","used_at":1799177481.6277223,"paused_for":""}');
CREATE TABLE live_pictures (key TEXT PRIMARY KEY, agent TEXT NOT NULL);
CREATE TABLE machines (
        host TEXT PRIMARY KEY, mark TEXT NOT NULL, number INTEGER NOT NULL DEFAULT 0,
        lost TEXT NOT NULL DEFAULT '', capped_at REAL NOT NULL DEFAULT 0);
INSERT INTO "machines" VALUES('','',1799177480013,'',0.0);
CREATE TABLE outbox (
        id INTEGER PRIMARY KEY AUTOINCREMENT, chat INTEGER NOT NULL, topic TEXT NOT NULL, key TEXT NOT NULL,
        part INTEGER NOT NULL, rank INTEGER NOT NULL, not_before REAL NOT NULL, post TEXT NOT NULL);
INSERT INTO "outbox" VALUES(11,1001,'','8120ed0478af44db8d5454cd6718ca30',0,2,0.0,'{"kind":"text","text":"gonogo-5piid_wu\nNot sent yet","entities":[["bold",0,15,""]],"keyboard":[],"ring":true,"pin":false,"if_shown":false,"reply_to":null,"file_name":"","file_digest":""}');
CREATE TABLE put_by (host TEXT NOT NULL, notice TEXT, file TEXT NOT NULL, size INTEGER NOT NULL);
CREATE TABLE sent (
        chat INTEGER NOT NULL, topic TEXT NOT NULL, key TEXT NOT NULL, part INTEGER NOT NULL,
        message INTEGER NOT NULL, digest TEXT NOT NULL, at REAL NOT NULL, PRIMARY KEY (key, part));
INSERT INTO "sent" VALUES(1001,'','dda8ee6480f84805a57454ae31ca0af4',0,2,'80d5f210c2407eebf532d3fb6e06f005',1.79917748090485763549e+09);
INSERT INTO "sent" VALUES(1001,'','agent:058906c7c390d82c:504cdeabae7a4f19b9209f428bcb3cb4',0,4,'f15f00820778f894010ab64434a0205b',1.79917748138200211524e+09);
INSERT INTO "sent" VALUES(1001,'','gate:4dfcac40c13343368318ff72ff1c9f0e',0,6,'13a7a3f0b60c360a5d1284ae37dddcc4',1.79917748156924676896e+09);
INSERT INTO "sent" VALUES(1001,'','agent:058906c7c390d82c:1799177480009',0,7,'9d514488b352f328d603624fe2ba8793',1.79917748157503080367e+09);
INSERT INTO "sent" VALUES(1001,'','gate:94feba52292f476697cfbbe0b1ff9716',0,9,'548fa656c53c3d169ac28cd008d535f4',1.79917748166417074207e+09);
INSERT INTO "sent" VALUES(1001,'','held:6:10:1799177481',0,11,'8ce3f8d0b1dbe36d34872c80056b4eca',1.79917748206718373297e+09);
CREATE TABLE topics (
        chat INTEGER NOT NULL, topic TEXT NOT NULL, thread INTEGER, title TEXT NOT NULL,
        PRIMARY KEY (chat, topic));
CREATE INDEX sent_by_message ON sent (chat, message);
CREATE INDEX audit_by_time ON audit (at)
    ;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('outbox',11);
COMMIT;
PRAGMA user_version = 2;
