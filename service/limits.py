"""The limits on input. docs/limits.md states each for people, and a test holds the two together."""

MEGABYTE = 1024 * 1024

# Requests

#: Above SendGrid's largest batch of events, 768 KB.
BODY_BYTES = 1 * MEGABYTE
UPLOAD_BYTES = 100 * MEGABYTE
#: A browser shows no answer until it has sent everything, so this much is read and thrown away.
DRAINED_BYTES = 1024 * MEGABYTE
HEADER_BYTES = 64 * 1024
#: Above the form of an event with all of its rows.
FORM_PARTS = 2_000
API_PAGE_SIZE = 200
#: A long download holds one of the server's eight threads, which reports need too.
LONG_DOWNLOADS = 2

# What is typed

LONG_TEXT_CHARACTERS = 20_000
SHORT_TEXT_CHARACTERS = 300
SEARCH_CHARACTERS = 200
SHORTEST_PASSWORD = 12
#: How far back staff or the API can date a notice.
BACKDATING_YEARS = 10
REPORT_YEARS = 10
#: Of a body's ladder of contacts.
LAST_STEP = 99
ROTATION_PLACES = 31
FIRST_HAND_OVER_DAYS = 31
#: Every report reads them. An exchange of two turns counts twice.
SWAPS_PER_ROTATION = 100
SWAP_DAYS_AHEAD = 366
#: The dispatch screen counts the rest.
ALERTS_ON_SCREEN = 12

# Files

PHOTO_BYTES = 25 * MEGABYTE
PHOTOS_PER_RELEASE = 10
#: A file that failed leaves its place free for another try, but not without end.
PHOTO_TRIES_PER_RELEASE = 30
#: Above a 64-megapixel phone camera, and below the size at which Pillow starts to warn.
PHOTO_PIXELS = 70_000_000
#: JPEG's own limit. Pillow spends memory on each row, however narrow.
PHOTO_PIXELS_A_SIDE = 65_535
#: The scan travels in an e-mail, a third larger, and SendGrid stops at 30 MB.
SCAN_BYTES = 15 * MEGABYTE
PLAN_BYTES = 25 * MEGABYTE
#: SendGrid takes an e-mail of 30 MB, and posts some of its headers a second time.
MAIL_BYTES = 32 * MEGABYTE
#: For the process that opens a picture or a workbook. Enough for PHOTO_PIXELS with transparency.
DECODER_MEMORY_BYTES = 750 * MEGABYTE
#: Of processor time, for one file.
DECODER_SECONDS = 30
#: Beyond what the command has already. The largest row is a file of 25 MB.
BACKUP_MEMORY_BYTES = 400 * MEGABYTE
#: Of processor time, for a backup or a rehearsal that is begun from a page.
BACKUP_SECONDS = 600

# The disk. Files live in the database, and a full disk would stop spill reports too.

FREE_DISK_BYTES = 500 * MEGABYTE
#: Where a request waits until all of it has come.
FREE_TEMPORARY_BYTES = 200 * MEGABYTE
PHOTO_BYTES_PER_DAY = 1024 * MEGABYTE
PHOTO_BYTES_PER_30_DAYS = 5 * 1024 * MEGABYTE
#: From one phone or network address. A day's share holds a report's ten photos at their largest.
PHOTO_BYTES_PER_SENDER_PER_DAY = 300 * MEGABYTE
PHOTO_BYTES_PER_SENDER_PER_30_DAYS = 1024 * MEGABYTE
#: Photos of forms that were refused for another field, all together.
HELD_PHOTO_BYTES = 200 * MEGABYTE
HELD_PHOTO_HOURS = 24
PLAN_BYTES_PER_NETWORK_PER_DAY = 200 * MEGABYTE
PLAN_BYTES_PER_DAY = 500 * MEGABYTE
#: Past this an e-mail is kept without its files, unless it replies to one of ours.
MAIL_BYTES_PER_30_DAYS = 1024 * MEGABYTE

# Imports

IMPORT_BYTES = 10 * MEGABYTE
#: A real workbook's XML packs about tenfold.
WORKBOOK_EXPANDED_BYTES = 100 * MEGABYTE
#: One long text can be stored once and shown in a million cells.
WORKBOOK_CHARACTERS = 20_000_000
#: Of any table, whatever its own limit. These are met while reading, and so keep that cheap.
TABLE_ROWS = 100_000
TABLE_CELLS = 2_000_000
TABLE_COLUMNS = 256
CONTACT_ROWS = 1_000
FACILITY_ROWS = 5_000
PEOPLE_PER_FACILITY = 100
#: Each is journalled under the one writer's lock, for which reports wait: about 2 s in all.
FACILITY_CHANGES = 1_000
MATERIAL_ROWS = 10_000
ALIASES_PER_MATERIAL = 50
ADDRESS_ROWS = 50_000
#: New spills in one old log. One statement makes them all live, and reports wait for it.
HISTORY_SPILLS = 20_000
#: Of an old narrative, in looking for a material or an amount. All of it is kept and searched.
HISTORY_CHARACTERS_READ = 400
#: A notice that is logged later than this is passed on in writing, and pages nobody.
PAGED_WITHIN_DAYS = 30
#: Files that wait for someone to confirm their preview.
PREVIEWS_PER_PERSON = 5
PREVIEW_HOURS = 24

#: In a zip of maps, or a workbook.
ARCHIVE_FILES = 1_000
#: A file of parcels or a layer, and what is read out of it if it is an archive.
MAP_BYTES = 200 * MEGABYTE
MAP_EXPANDED_BYTES = 500 * MEGABYTE
#: Deflate reaches about 1,000 only on one thing over and over. A padded .dbf stays far below.
MAP_EXPANSION_TIMES = 500
#: Boston has about 100,000 parcels and 180,000 assessors' records.
MAP_FEATURES = 250_000
#: One shape is one row, which cannot be written in batches.
MAP_SHAPE_POINTS = 1_000_000
#: Reading one such file, in a limited process.
MAP_MEMORY_BYTES = 2_000 * MEGABYTE
MAP_SECONDS = 900
#: Of those that were mended, and of those that were left out.
MAP_FAULTS_LISTED = 200
#: Each holds one of the server's threads while its file is read.
MAP_PREVIEWS_AT_ONCE = 2

# Records

CONFIRMATIONS_PER_RELEASE = 10
EVENTS_PER_RECORD = 1_000
#: How far from today an event's dates can be.
EVENT_YEARS = 30
#: Items of cost, samples or conditions in one event.
ROWS_PER_EVENT = 200
PAPERS_PER_EVENT = 10
PARCELS_PER_FILING = 50
ADDED_ABUTTERS = 500
DISPOSALS_AT_ONCE = 20

#: How far ahead a notice or a request can begin.
EXEMPTION_DAYS_AHEAD = 366
#: A pool is drained, or a dye test run, within this many days.
POOL_OR_DYE_DAYS = 14
#: The longest that an approval, a permit or an emergency can run, or have run.
EXEMPTION_YEARS = 30
CHLORINE_PPM = 1_000

#: The other reports that a responder is shown, nearby or upstream.
NEARBY_FEET = 1_000
NEARBY_DAYS = 14
NEARBY_REPORTS = 10

# How often

#: Flood control. Past either count, urgent public reports are paged as one summary each minute.
FLOOD_WINDOW_MINUTES = 10
FLOOD_PER_SENDER = 3
FLOOD_OVERALL = 10
TEXTS_PER_SUMMARY = 10
#: Replies to one number in the same window: to one text over and over, and in all.
REPLIES_TO_SAME_TEXT = 3
REPLIES_PER_SENDER = 20
#: Answers to one e-mail address, whatever they say, so that no robot keeps us talking.
MAIL_ANSWERS_PER_DAY = 30
#: The same words from the same browser are one report for this long.
RESEND_MINUTES = 30
#: A report that was typed and not sent stays in its browser for this long.
DRAFT_HOURS = 72
#: To responders, about one release.
UPDATES_PER_MINUTE = 3
WORSE_UPDATES_PER_MINUTE = 10

#: For an address typed into the public form, until its owner answers.
TYPED_MESSAGES_PER_ADDRESS_PER_DAY = 3
#: About one network address's reports, and as many again about its complaints.
TYPED_MESSAGES_PER_NETWORK_PER_DAY = 30
TYPED_MESSAGES_PER_DAY = 200
TYPED_REMINDERS = 3
DISOWNED_DAYS = 90

EXEMPTIONS_PER_NETWORK_PER_HOUR = 10
#: With two receipts for each, it is still under the day's receipts.
EXEMPTIONS_PER_NETWORK_PER_DAY = 20
EXEMPTIONS_PER_DAY = 100
#: A share of the day's messages to typed addresses, so that spill reporters keep the rest.
EXEMPTION_RECEIPTS_PER_DAY = 50

WETLANDS_FILINGS_PER_NETWORK_PER_HOUR = 5
WETLANDS_FILINGS_PER_NETWORK_PER_DAY = 10
WETLANDS_FILINGS_PER_DAY = 50
SENDINGS_PER_LINK_PER_DAY = 20

#: Links to a facility's records, asked for on the public page.
OPERATOR_LINKS_PER_ADDRESS_PER_DAY = 3
#: So that one visitor cannot use up the whole town's.
OPERATOR_LINKS_PER_NETWORK_PER_DAY = 25
OPERATOR_LINKS_PER_DAY = 100
OPERATOR_LINK_DAYS = 14

# Signing in

#: A form that was sent after its sign-in had ended waits this long for its author.
UNSENT_FORM_HOURS = 24
UNSENT_FORMS_PER_PERSON = 5

INVITATION_DAYS = 7
RESET_MINUTES = 60

#: On the forgot-password form.
RESET_GAP_MINUTES = 10
RESETS_PER_ACCOUNT_PER_DAY = 3
RESET_REQUESTS_PER_NETWORK_PER_HOUR = 10

#: Wrong passwords and codes are counted for this long.
WRONG_TRY_MINUTES = 15
#: At one account: from one network address, from one known browser, or once signed in.
WRONG_PASSWORDS = 5
#: Above WRONG_PASSWORDS, so that a stranger at one address cannot use it up.
WRONG_PASSWORDS_PER_ACCOUNT = 20
WRONG_TRIES_PER_NETWORK = 30
WRONG_CODES = 5
WRONG_CODES_PER_DAY = 20

RECOVERY_CODES = 10
KNOWN_BROWSER_DAYS = 365
#: Between the password and the code.
CODE_ENTRY_MINUTES = 5
#: How far a phone's clock may be from the server's.
CODE_DRIFT_SECONDS = 30

# The service's own bounds
#: Inside the 15 seconds that Twilio allows a webhook.
LOCK_WAIT_SECONDS = 10
TEXT_MESSAGE_CHARACTERS = 1600
#: Pictures are opened one at a time, and each request that waits holds one of the server's threads.
PICTURES_WAITING = 3
#: Reports wait for one another, so a long text is read only this far.
PLACE_CHARACTERS_READ = 600
MEDIA_PER_TEXT = 10
PHONES_RUNG_AT_ONCE = 10
#: In the flood window. Past these, a call goes straight to the automatic line.
CALLS_PUT_THROUGH = 30
CALLS_PUT_THROUGH_PER_CALLER = 5
TURNS_PER_CALL = 30
RECORDING_SECONDS = 120
MISSED_CALL_TEXTS_PER_DAY = 200
MISSED_CALL_TEXTS_PER_CALLER = 2
RESULTS_COUNTED = 1000
#: By the clock. A decoder that has deadlocked spends no processor time, and would never end.
FILE_READING_WALL_SECONDS = 120.0
PHOTO_ATTEMPTS = 3
PHOTO_SIDE_PIXELS = 1600
#: Half of a background job's lease.
MEDIA_DOWNLOAD_SECONDS = 30
MEDIA_REDIRECTS = 3
#: Excel's limit, in UTF-16 units.
WORKBOOK_CELL_CHARACTERS = 32_767
PROVIDER_TIMEOUT_SECONDS = 10
