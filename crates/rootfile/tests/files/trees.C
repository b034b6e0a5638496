// Writes trees-VERSION.root with whichever ROOT runs it: root -l -b -q trees.C+
// `columns.rs` knows each value from its entry and its place there.

#include <ROOT/RVec.hxx>
#include <RVersion.h>
#include <TClonesArray.h>
#include <TFile.h>
#include <TH1F.h>
#include <TNtuple.h>
#include <TNtupleD.h>
#include <TTree.h>
#include <TVector3.h>

#include <string>
#include <vector>

const int kEntries = 40;

int Length(int entry) { return entry % 4; }
int Whole(int entry, int item = 0) { return (7 * entry + 3 * item) % 100; }
double Real(int entry, int item = 0) { return Whole(entry, item) - 49.75; }
std::string Text(int entry) { return std::string(entry == 9 ? 300 : Length(entry), 'a' + entry % 26); }

struct Point {
   float x = 0;
   Double32_t ranged = 0; //[-64,64,16]
   short whole = 0;
   float triple[3] = {};
};

class Hit : public TObject {
public:
   double x = 0;
   Float16_t half = 0;
   TVector3 place;
   ClassDef(Hit, 2)
};

struct Base {
   int inherited = 0;
};

struct Event : Base {
   int n = 0;
   float *counted = nullptr; //[n]
   Double32_t plain = 0;
   Double32_t ranged = 0; //[-64, 64]
   Double32_t angle = 0;  //[-pi,twopi,20]
   Double32_t cut = 0;    //[0,0,10]
   Float16_t half = 0;
   Float16_t halves[3] = {}; //[-64,64,12]
   TString label;
   std::string name;
   Point point;
   std::vector<float> reals;
   std::vector<Double32_t> narrow;
   std::vector<std::vector<int>> nested;
   std::vector<Point> points;
   ROOT::VecOps::RVec<float> rvec;
   Point corners[2];
   unsigned short last = 0;
};

#ifdef __ROOTCLING__
#pragma link C++ class Point+;
#pragma link C++ class Hit+;
#pragma link C++ class Base+;
#pragma link C++ class Event+;
#pragma link C++ class std::vector<Point>+;
#pragma link C++ class std::vector<Hit>+;
#endif

Point MakePoint(int entry, int item)
{
   Point point;
   point.x = point.ranged = Real(entry, item);
   point.whole = Whole(entry, item);
   for (int axis = 0; axis < 3; axis++)
      point.triple[axis] = Real(entry, 3 * item + axis);
   return point;
}

Hit MakeHit(int entry, int item)
{
   Hit hit;
   hit.x = hit.half = Real(entry, item);
   hit.place.SetY(hit.x);
   return hit;
}

template <class List, class Make>
List MakeList(int entry, Make make)
{
   List list;
   for (int item = 0; item < Length(entry); item++)
      list.push_back(make(entry, item));
   return list;
}

void WriteLeaves(const char *name, int basketBytes, bool withoutOffsets = false)
{
   TTree tree(name, "");
   if (withoutOffsets) {
      ROOT::TIOFeatures features;
      features.Set(ROOT::Experimental::EIOFeatures::kGenerateOffsetMap);
      tree.SetIOFeatures(features);
   }
   struct { double wide; int n; float x[3]; } list;
   Bool_t flag; Char_t i8; UChar_t u8; Short_t i16; UShort_t u16; Int_t i32, n; UInt_t u32; Long64_t i64; ULong64_t u64;
   float reals[9];
   double wide[3];
   char text[400];
   std::vector<float> vector;
   tree.Branch("flag", &flag, "flag/O");
   tree.Branch("i8", &i8, "i8/B");
   tree.Branch("u8", &u8, "u8/b");
   tree.Branch("i16", &i16, "i16/S");
   tree.Branch("u16", &u16, "u16/s");
   tree.Branch("i32", &i32, "i32/I");
   tree.Branch("u32", &u32, "u32/i");
   tree.Branch("i64", &i64, "i64/L");
   tree.Branch("u64", &u64, "u64/l");
   tree.Branch("f32", reals, "f32/F");
   tree.Branch("f64", wide, "f64/D");
   tree.Branch("half", reals, "half/f");
   tree.Branch("ranged_half", reals, "ranged_half/f[-64,64,12]");
   tree.Branch("narrow", wide, "narrow/d");
   tree.Branch("cut", wide, "cut/d[0,0,10]");
   tree.Branch("text", text, "text/C");
   tree.Branch("n", &n, "n/I");
   tree.Branch("triple", reals, "triple[3]/F");
   tree.Branch("counted", reals, "counted[n]/F");
   tree.Branch("triples", reals, "triples[n][3]/F");
#if ROOT_VERSION_CODE >= ROOT_VERSION(6, 30, 0)
   tree.Branch("ranged", wide, "ranged[n]/d[-64,64,16]");
#endif
   tree.Branch("list", &list, "wide/D:m/I:x[m]/F");
   tree.Branch("vector", &vector);
   tree.SetBasketSize("*", basketBytes);
   for (int entry = 0; entry < kEntries; entry++) {
      flag = entry % 2;
      i64 = i32 = i16 = i8 = -Whole(entry);
      u8 = -1 - Whole(entry), u16 = -1 - Whole(entry), u32 = -1 - Whole(entry), u64 = -1 - Whole(entry);
      list.n = n = Length(entry);
      list.wide = Real(entry);
      for (int item = 0; item < 9; item++)
         reals[item] = Real(entry, item);
      for (int item = 0; item < 3; item++)
         wide[item] = list.x[item] = Real(entry, item);
      strcpy(text, Text(entry).c_str());
      vector = MakeList<std::vector<float>>(entry, Real);
      tree.Fill();
      // This leaves an older cycle of the key, with fewer entries.
      if (entry == 5 && withoutOffsets)
         tree.Write();
   }
   // Unlike Write, this does not flush: the last baskets stay within the branches.
   gDirectory->WriteTObject(&tree);
}

void WriteObjects(const char *name, int split)
{
   TTree tree(name, "");
   Event event;
   float counted[3];
   event.counted = counted;
   std::vector<Point> points;
   std::vector<Hit> hits;
   TClonesArray clones("Hit");
   ROOT::VecOps::RVec<float> rvec;
   std::vector<bool> flags;
   std::vector<std::string> texts;
   std::string text;
   TVector3 place;
   tree.Branch("event.", &event, 400, split);
   tree.Branch("points", &points, 400, split);
   tree.Branch("hits", &hits, 4000, split);
   tree.Branch("clones", &clones, 4000, split);
   tree.Branch("place", &place, 4000, split);
   tree.Branch("rvec", &rvec);
   tree.Branch("flags", &flags);
   tree.Branch("texts", &texts);
   tree.Branch("text", &text);
   tree.GetUserInfo()->Add(new TNamed("note", "passed over"));
   for (int entry = 0; entry < kEntries; entry++) {
      event.inherited = event.last = Whole(entry);
      event.n = Length(entry);
      event.plain = event.ranged = event.cut = event.half = Real(entry);
      event.angle = Real(entry) / 16;
      for (int item = 0; item < 3; item++)
         counted[item] = event.halves[item] = Real(entry, item);
      event.label = event.name = text = Text(entry);
      event.point = MakePoint(entry, 0);
      event.reals = MakeList<std::vector<float>>(entry, Real);
      event.narrow = MakeList<std::vector<double>>(entry, Real);
      event.nested = {{entry}, {}};
      event.points = points = MakeList<std::vector<Point>>(entry, MakePoint);
      hits = MakeList<std::vector<Hit>>(entry, MakeHit);
      clones.Clear();
      for (int item = 0; item < Length(entry); item++)
         new (clones[item]) Hit(hits[item]);
      place.SetY(Real(entry));
      event.rvec = rvec = MakeList<ROOT::VecOps::RVec<float>>(entry, Real);
      flags.assign(Length(entry), entry % 2);
      texts.assign(Length(entry), Text(entry));
      tree.Fill();
   }
   tree.Write();
}

template <class Ntuple>
void WriteNtuple(const char *name)
{
   Ntuple ntuple(name, "", "x:whole");
   for (int entry = 0; entry < kEntries; entry++)
      ntuple.Fill(Real(entry), Whole(entry));
   ntuple.Write();
}

// One entry of 20 MB is compressed in two blocks.
void WriteLargeBasket()
{
   TTree tree("large", "");
   std::vector<double> reals(2500000);
   for (size_t item = 0; item < reals.size(); item++)
      reals[item] = item / 100000;
   tree.Branch("reals", &reals);
   tree.Fill();
   tree.Write();
}

void WriteCodec(const char *name, int setting)
{
   gFile->SetCompressionSettings(setting);
   TTree tree(name, "");
   double reals[30];
   tree.Branch("reals", reals, "reals[30]/D");
   for (int entry = 0; entry < kEntries; entry++) {
      for (int item = 0; item < 30; item++)
         reals[item] = Real(entry, item);
      tree.Fill();
   }
   tree.Write();
}

void trees()
{
   TFile file(Form("trees-6.%d.root", ROOT_VERSION_CODE >> 8 & 255), "RECREATE");
   WriteLeaves("leaves", 250);
   WriteLeaves("without_offsets", 250, true);
   WriteObjects("split", 99);
   WriteObjects("unsplit", 0);
   TH1F("histogram", "", 1, 0, 1).Write();
   file.mkdir("empty");
   file.mkdir("outer")->mkdir("inner")->cd();
   WriteNtuple<TNtuple>("floats");
   WriteNtuple<TNtupleD>("doubles");
   file.cd();
   WriteCodec("none", 0);
   WriteCodec("zlib", 101);
   WriteCodec("lzma", 207);
   WriteCodec("old", 301);
   WriteCodec("lz4", 404);
   WriteCodec("zstd", 505);
   WriteLargeBasket();
   file.Close();
}
