/**
 * The months and the days of the week in twenty languages, from the Unicode CLDR. Asking Intl for them costs every
 * copy a tenth of a second.
 */
const DATE_WORDS = new Set(
  `sep sept january february march april may june july august september october november december wednesday saturday
  tuesday friday monday thursday sunday jan feb mar apr jun jul aug oct nov dec wed sat tue fri mon thu sun januar
  februar märz mai juni juli oktober dezember mittwoch samstag dienstag freitag montag donnerstag sonntag mär okt
  dez mi sa di fr mo do so janvier février mars avril juin juillet août septembre octobre novembre décembre mercredi
  samedi mardi vendredi lundi jeudi dimanche janv févr avr juil déc mer sam ven lun jeu dim enero febrero marzo
  abril mayo junio julio agosto septiembre octubre noviembre diciembre de miércoles sábado martes viernes lunes
  jueves domingo ene abr ago dic mié sáb vie jue dom gennaio febbraio aprile maggio giugno luglio settembre ottobre
  dicembre mercoledì sabato martedì venerdì lunedì giovedì domenica gen mag giu lug set ott sab gio janeiro
  fevereiro março maio junho julho setembro outubro novembro dezembro quarta feira terça sexta segunda quinta fev
  out qua ter sex seg qui januari februari maart mei augustus woensdag zaterdag dinsdag vrijdag maandag donderdag
  zondag mrt wo za vr ma zo styczeń luty marzec kwiecień maj czerwiec lipiec sierpień wrzesień październik listopad
  grudzień stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada grudnia środa
  sobota wtorek piątek poniedziałek czwartek niedziela sty lut kwi cze lip sie wrz paź lis gru śr sob wt pt pon czw
  niedz leden únor březen duben květen červen červenec srpen září říjen prosinec ledna února března dubna května
  června července srpna října listopadu prosince středa úterý pátek pondělí čtvrtek neděle led úno bře dub kvě čvn
  čvc srp zář říj pro st út pá po čt ne augusti onsdag lördag tisdag fredag måndag torsdag söndag ons lör tis fre
  mån tors sön marts lørdag tirsdag mandag søndag lør tirs man søn desember des tir tor tammikuu helmikuu maaliskuu
  huhtikuu toukokuu kesäkuu heinäkuu elokuu syyskuu lokakuu marraskuu joulukuu tammikuuta helmikuuta maaliskuuta
  huhtikuuta toukokuuta kesäkuuta heinäkuuta elokuuta syyskuuta lokakuuta marraskuuta joulukuuta keskiviikko
  lauantai tiistai perjantai maanantai torstai sunnuntai tammi helmi maalis huhti touko kesä heinä elo syys loka
  marras joulu ke la ti pe to su január február március április május június július augusztus szeptember október
  szerda szombat kedd péntek hétfő csütörtök vasárnap febr márc ápr máj jún júl szept sze szo cs ianuarie februarie
  martie aprilie iunie iulie septembrie octombrie noiembrie decembrie miercuri sâmbătă marți vineri luni joi
  duminică ian iun iul mie sâm vin dum ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık
  çarşamba cumartesi salı cuma pazartesi perşembe pazar oca şub nis haz tem ağu eyl eki kas ara çar cmt sal cum pzt
  per paz январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь января февраля марта
  апреля мая июня июля августа сентября октября ноября декабря среда суббота вторник пятница понедельник четверг
  воскресенье янв февр апр авг сент окт нояб дек мар июн июл ср сб вт пт пн чт вс січень лютий березень квітень
  травень червень липень серпень вересень жовтень листопад грудень січня лютого березня квітня травня червня липня
  серпня вересня жовтня листопада грудня середа субота вівторок пʼятниця понеділок четвер неділя січ лют бер квіт
  трав черв лип серп вер жовт лист груд нд ιανουαρίου φεβρουαρίου μαρτίου απριλίου μαΐου ιουνίου ιουλίου αυγούστου
  σεπτεμβρίου οκτωβρίου νοεμβρίου δεκεμβρίου τετάρτη σάββατο τρίτη παρασκευή δευτέρα πέμπτη κυριακή ιαν φεβ μαρ απρ
  μαΐ ιουν ιουλ αυγ σεπ οκτ νοε δεκ τετ σάβ τρί παρ δευ πέμ κυρ maret agustus rabu sabtu selasa jumat senin kamis
  minggu agu rab sel jum sen kam min`.split(/\s+/),
);

/** Whether a word in lower case names a month or a day of the week. */
export const isDateWord = (word: string): boolean => DATE_WORDS.has(word);
