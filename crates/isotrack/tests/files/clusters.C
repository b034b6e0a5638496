// Writes a few tracks' clusters in the forms that ROOT's users do: root -l -b -q clusters.C+
// The field is 5 kG.

#include <ROOT/RDataFrame.hxx>
#include <ROOT/RNTupleModel.hxx>
#include <ROOT/RNTupleWriter.hxx>
#include <TFile.h>
#include <TNtuple.h>
#include <TTree.h>

#include <cmath>
#include <fstream>
#include <vector>

struct Cluster {
   int hit_id = 0, sector = 0, row = 0;
   float x = 0, y = 0, z = 0;
};

struct Position {
   float fX = 0, fY = 0, fZ = 0;
};

// As in ALICE's open data.
struct AliceCluster {
   unsigned short fDetId = 0, fSubdetId = 0;
   Position fV;
};

#ifdef __ROOTCLING__
#pragma link C++ class Cluster+;
#pragma link C++ class std::vector<Cluster>+;
#pragma link C++ class Position+;
#pragma link C++ class AliceCluster+;
#endif

// In the 63 inner rows of the geometry run2. Positions are rounded so that text holds them exactly.
std::vector<Cluster> MakeClusters()
{
   std::vector<Cluster> clusters;
   for (int track = 0; track < 3; track++) {
      for (int row = 0; row < 63; row++) {
         double x = 85.225 + 0.75 * row;
         double y = (track - 1.5) * x * x / 4000;
         double z = 0.2 * (track + 1) * x;
         auto rounded = [](double value) { return float(std::round(256 * value) / 256); };
         clusters.push_back({int(5 + 2 * clusters.size()), 4 * track, row, rounded(x), rounded(y), rounded(z)});
      }
   }
   return clusters;
}

void WriteText(const std::vector<Cluster> &clusters)
{
   std::ofstream file("clusters.csv");
   file.precision(12);
   file << "hit_id,sector,row,x,y,z\n";
   for (auto &it : clusters)
      file << it.hit_id << ',' << it.sector << ',' << it.row << ',' << it.x << ',' << it.y << ',' << it.z << '\n';
}

template <class Describe>
void WriteRows(const char *name, const std::vector<Cluster> &clusters, Describe describe)
{
   TTree tree(name, "");
   Cluster cluster;
   describe(tree, cluster);
   for (auto &it : clusters) {
      cluster = it;
      tree.Fill();
   }
   tree.Write();
}

void WriteAlice(const std::vector<Cluster> &clusters)
{
   TTree tree("Clusters", "");
   AliceCluster cluster;
   tree.Branch("C", &cluster);
   // The first is one of another detector's.
   tree.Fill();
   for (auto &it : clusters) {
      double angle = (10 + 20 * it.sector) * M_PI / 180;
      cluster.fDetId = 1;
      cluster.fSubdetId = 63 * it.sector + it.row;
      cluster.fV = {float(it.x * cos(angle) - it.y * sin(angle)), float(it.x * sin(angle) + it.y * cos(angle)), it.z};
      tree.Fill();
   }
   tree.Write();
   TTree("RecTracks", "").Write();
}

void clusters()
{
   auto all = MakeClusters();
   WriteText(all);
   const char *leaves = "hit_id/I:sector:row:x/F:y:z";
   {
      TFile file("clusters.root", "RECREATE");
      WriteRows("leaves", all, [&](TTree &tree, Cluster &it) { tree.Branch("c", &it.hit_id, leaves); });
      WriteRows("split", all, [](TTree &tree, Cluster &it) { tree.Branch("cluster.", &it); });
      WriteRows("unsplit", all, [](TTree &tree, Cluster &it) { tree.Branch("cluster", &it, 32000, 0); });
      WriteRows("array", all, [](TTree &tree, Cluster &it) { tree.Branch("c", &it.hit_id, "hit_id/I:sector:row:at[3]/F"); });

      TNtuple ntuple("ntuple", "", "hit_id:sector:row:x:y:z");
      for (auto &it : all)
         ntuple.Fill(it.hit_id, it.sector, it.row, it.x, it.y, it.z);
      ntuple.Write();

      TTree objects("objects", "");
      objects.Branch("hits", &all);
      objects.Fill();
      objects.Fill();
      objects.Write();

      auto model = ROOT::RNTupleModel::Create();
      *model->MakeField<std::vector<Cluster>>("hits") = all;
      auto writer = ROOT::RNTupleWriter::Append(std::move(model), "rntuple", file);
      writer->Fill();
      writer->Fill();
      writer.reset();

      // Each directory numbers its events anew.
      int event = 7;
      for (auto directory : {"DF_1", "DF_2"}) {
         file.mkdir(directory)->cd();
         WriteRows("frames", all, [&](TTree &tree, Cluster &it) {
            tree.Branch("c", &it.hit_id, leaves);
            tree.Branch("event", &event);
         });
      }
   }

   auto gather = [&](auto member) {
      return [=] { return ROOT::VecOps::Map(ROOT::RVec<Cluster>(all.begin(), all.end()), [=](Cluster it) { return it.*member; }); };
   };
   ROOT::RDataFrame(2)
      .Define("hit_id", gather(&Cluster::hit_id))
      .Define("sector", gather(&Cluster::sector))
      .Define("row", gather(&Cluster::row))
      .Define("x", gather(&Cluster::x))
      .Define("y", gather(&Cluster::y))
      .Define("z", gather(&Cluster::z))
      .Snapshot("hits", "snapshot.root");

   TFile file("alice.root", "RECREATE");
   for (auto directory : {"Event0000", "Event0001"}) {
      file.mkdir(directory)->cd();
      WriteAlice(all);
   }
}
